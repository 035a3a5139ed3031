"""Fit the weights in `holovoice.asr.whisper._confidence` on synthesised speech, and print them.

No recording is used, so every corpus of human speech stays a fair test. Three Piper voices and espeak-ng's say
commands, near misses and nonsense, some in an accent. That is slowed or hurried, put in a room, muffled, mixed with
noise, and now and then band-limited or clipped.
"""

import argparse
import io
import json
import subprocess
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np
import soundfile
import soxr
from _degradations import accented, degrade, garble, racket

from holovoice._arrays import SAMPLE_RATE
from holovoice.asr.whisper._confidence import ConfidenceFeatures
from holovoice.asr.whisper._model import WhisperModel
from holovoice.asr.whisper._recognizer import WhisperRecognizer
from holovoice.commands._active_grammar import ActiveGrammar
from holovoice.commands._vocabulary import Vocabulary, VocabularySource
from holovoice.commands.language._phonemes import phonemes
from holovoice.models.piper._catalog import piper_files
from holovoice.models.whisper._catalog import ENGLISH_WHISPER, whisper_files
from holovoice.sync.scheduler._job import run_job
from holovoice.tts import _piper

PIPER_VOICES = {"en_US-ljspeech-medium": 0.42, "en_US-john-medium": 0.48, "en_GB-cori-high": 0.1}
ESPEAK_VOICES = ("en-us", "en-gb", "en-gb-scotland", "en-029", "en-gb-x-rp")
ESPEAK_VARIANTS = ("m1", "m3", "m7", "f2", "f3", "f4", "klatt", "klatt4")
SEEDS = 2
# Shares of the trials.
BY_ESPEAK = 0.15
ACCENTED = 0.5
GARBLED = 0.2  # are also given with their words destroyed, and as many a sound that never had any
TALK = 0.4  # are also given the speech of the trial before, which is for another vocabulary
LISTS = {
    "word": "back, next, play, pause, grab, drop, lock, scan, zoom, help, home, menu, open, close, start, save, "
    "mute, spin, shrink, grow, lift, tag, clear, done, cancel, reset, more, less, near, far, pin, cut, flip, "
    "walk, look, push, pull, draw, snap, fly, jump, hold, in, out, top, side, front, quit, copy, paste",
    "verb": "show, hide, inspect, replace, remove, measure, highlight, tighten, loosen, label",
    "part": "gasket, bearing, drive shaft, oil filter, coolant hose, flywheel, bracket, piston, camshaft, "
    "spark plug, brake pad, sensor, relay, rotor, nozzle, intake valve, fan belt, battery, solenoid, axle",
    "side": "upper, lower, inner, outer, spare, rear, second, broken",
    "place": "bench, trolley, top shelf, crate, conveyor, pallet, paint booth, loading dock",
    "tool": "torque wrench, pliers, calipers, hex key, mallet, chisel, gloves, magnet",
}
# Each sentence, and its share of the trials.
SENTENCES = {
    "{word}": 0.4,
    "{verb} {part}": 0.08,
    "{verb} the {part}": 0.08,
    "{verb} the {side} {part} on the {place}": 0.08,
    "bring me the {side} {part} and the {tool} from the {place}": 0.08,
    "{phrase}": 0.18,
    "{code}": 0.1,
}
PHRASE_PARTS = (
    "we should, did they, nobody will, can she, I would rather, he has to, you may still, let us",
    "check, move, paint, count, bring, watch, fix, leave, find, wash",
    "the old door, both wheels, that last box, my other glove, these three pipes, our red truck, a thin wire",
    "today, by the gate, after lunch, very slowly, with care, next month, for them, again",
)
PHRASES = 80  # more than the vocabulary prompt has room for
DIGIT_WORDS = "zero one two three four five six seven eight nine"


class Trial(NamedTuple):
    """What is said, the slots that it should give, and a vocabulary that may lack one of its words."""

    text: str
    slots: dict[str, str]
    grammar: ActiveGrammar


def trials(count: int, rng: np.random.Generator) -> Iterator[Trial]:
    for _ in range(count):
        sentence = str(rng.choice(list(SENTENCES), p=list(SENTENCES.values())))
        if sentence == "{code}":
            yield code_trial(rng)
            continue
        lists = {
            name: rng.permutation(values.split(", "))[:12].tolist()
            for name, values in LISTS.items()
            if f"{{{name}}}" in sentence
        }
        if sentence == "{phrase}":
            phrases = (" ".join(rng.choice(part.split(", ")) for part in PHRASE_PARTS) for _ in range(PHRASES))
            lists = {"phrase": list(dict.fromkeys(phrases))}
        slots = {name: values[0] for name, values in lists.items()}
        if rng.random() < 0.5:
            lists[str(rng.choice(list(lists)))].pop(0)
        shuffled = {name: {"values": rng.permutation(values).tolist()} for name, values in lists.items()}
        yield Trial(sentence.format(**slots) + ".", slots, grammar_of(sentence, shuffled))


def code_trial(rng: np.random.Generator) -> Trial:
    """Digits or letters, with a pause or two."""
    is_digits = rng.random() < 0.6
    code = "".join(rng.choice(list("0123456789" if is_digits else "BCDEFGHJKLMNPRSTW"), rng.integers(4, 9)))
    names = [DIGIT_WORDS.split()[int(char)] if is_digits else char for char in code]
    text = " ".join(name + ("," if rng.random() < 0.2 else "") for name in names)
    pattern = "[0-9]{4,8}" if is_digits else "[A-Z]{4,8}"
    return Trial(text.rstrip(",") + ".", {"code": code}, grammar_of("{code}", {"code": {"code": pattern}}))


def grammar_of(sentence: str, lists: dict[str, object]) -> ActiveGrammar:
    document = {"intents": {"Command": {"data": [{"sentences": [sentence]}]}}, "lists": lists}
    return ActiveGrammar.of(Vocabulary(VocabularySource(Path("trial"), json.dumps(document))))


def speak(text: str, voices: list[_piper.PiperVoice], rng: np.random.Generator) -> np.ndarray:
    if rng.random() < BY_ESPEAK:
        voice = f"{rng.choice(ESPEAK_VOICES)}+{rng.choice(ESPEAK_VARIANTS)}"
        wav = subprocess.run(["espeak-ng", "-v", voice, "-s", "150", "--stdout", text], capture_output=True, check=True)
        return soxr.resample(*soundfile.read(io.BytesIO(wav.stdout), dtype="float32"), SAMPLE_RATE)
    voice = voices[rng.choice(len(voices), p=list(PIPER_VOICES.values()))]
    is_accented = rng.random() < ACCENTED
    with mock.patch.object(
        _piper, "phonemes", lambda *each: accented(phonemes(*each), rng) if is_accented else phonemes(*each)
    ):
        return soxr.resample(np.concatenate(list(voice.speak(text))), voice.rate, SAMPLE_RATE)


def fit(features: np.ndarray, is_right: np.ndarray) -> np.ndarray:
    """Logistic regression by Newton's method, with a light ridge."""
    weights = np.zeros(features.shape[1])
    for _ in range(25):
        predicted = 1 / (1 + np.exp(-features @ weights))
        curvature = features.T * (predicted * (1 - predicted)) @ features + np.eye(len(weights))
        weights += np.linalg.solve(curvature, features.T @ (is_right - predicted) - weights)
    return weights


def gather(model: str, count: int, seed: int) -> list[list[float]]:
    """For each sound that has a candidate: whether that is right, a one for the bias, and its evidence."""
    rng = np.random.default_rng(seed)
    recognizer = WhisperRecognizer(WhisperModel(whisper_files(model).prepare()))
    voices = [_piper.PiperVoice(piper_files(name).prepare(), steady=True) for name in PIPER_VOICES]
    rows = []
    earlier = None
    for text, slots, grammar in trials(count, rng):
        speech = speak(text, voices, rng)
        sounds = [(speech, slots)]
        if rng.random() < GARBLED:
            sounds += [(garble(speech, rng), None), (racket(rng), None)]
        if rng.random() < TALK and earlier and earlier[1].keys() != slots.keys():
            sounds.append(earlier)
        earlier = speech, slots
        for sound, meant in sounds:
            if candidate := run_job(recognizer.recognize(degrade(sound, rng), grammar)).candidate:
                is_right = candidate.match.slots == meant and not candidate.match.then
                # If Whisper plainly hears another command, the accent or the voice has said that one.
                if is_right or candidate.evidence.surprise or candidate.evidence.shortfall:
                    rows.append([is_right, 1, *candidate.evidence])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=ENGLISH_WHISPER)
    parser.add_argument("--trials", type=int, default=1400)
    parser.add_argument("--table", type=Path, help="also save the trials here, as a NumPy array")
    args = parser.parse_args()
    with ProcessPoolExecutor() as pool:
        table = np.concatenate(list(pool.map(partial(gather, args.model, args.trials // SEEDS), range(SEEDS))))
    if args.table:
        np.save(args.table, table)
    fitted = fit(table[:, 1:], table[:, 0])
    right = table[:, 0].mean()
    fitted[0] += np.log((1 - right) / right)  # to even odds, whatever the mix of trials
    bias, *weights = fitted.round(2).tolist()
    print(f"{len(table)} trials had a candidate, and {right:.0%} of those were right")
    print(f"BIAS = {bias}\nWEIGHTS = {ConfidenceFeatures(*weights)}")


if __name__ == "__main__":
    main()
