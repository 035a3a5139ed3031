"""Fit the weights in `holovoice.asr.whisper._confidence` on synthesised speech, and print them.

No recording is used, so every corpus of human speech stays a fair test. Three Piper voices say commands,
near misses and nonsense, which are then slowed or hurried, put in a room, muffled, and mixed with noise.
"""

import argparse
import json
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import soxr

from holovoice._arrays import SAMPLE_RATE
from holovoice.asr.whisper._confidence import ConfidenceFeatures
from holovoice.asr.whisper._model import WhisperModel
from holovoice.asr.whisper._recognizer import WhisperRecognizer
from holovoice.commands._active_grammar import ActiveGrammar
from holovoice.commands._vocabulary import Vocabulary, VocabularySource
from holovoice.models.piper._catalog import piper_files
from holovoice.models.whisper._catalog import ENGLISH_WHISPER, whisper_files
from holovoice.sync.scheduler._job import run_job
from holovoice.tts._piper import PiperVoice

VOICES = {"en_US-ljspeech-medium": 0.4, "en_US-john-medium": 0.45, "en_GB-cori-high": 0.15}
SEEDS = 2
GARBLED = 0.3  # of trials are also given with their words destroyed, and as many a sound that never had any
TALK = 0.5  # of trials are also given the sentence before, which is for another vocabulary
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
# Each sentence, and its share of the samples.
SENTENCES = {
    "{word}": 0.45,
    "{verb} {part}": 0.1,
    "{verb} the {part}": 0.1,
    "{verb} the {side} {part} on the {place}": 0.15,
    "bring me the {side} {part} and the {tool} from the {place}": 0.2,
}


def trials(count: int, rng: np.random.Generator) -> Iterator[tuple[str, dict[str, str], Vocabulary]]:
    """What is said, its slots, and a vocabulary that half of the time lacks one of its words."""
    for _ in range(count):
        sentence = str(rng.choice(list(SENTENCES), p=list(SENTENCES.values())))
        lists = {
            name: rng.permutation(values.split(", "))[:12].tolist()
            for name, values in LISTS.items()
            if f"{{{name}}}" in sentence
        }
        slots = {name: values[0] for name, values in lists.items()}
        if rng.random() < 0.5:
            lists[str(rng.choice(list(lists)))].pop(0)
        document = {
            "intents": {"Command": {"data": [{"sentences": [sentence]}]}},
            "lists": {name: {"values": values} for name, values in lists.items()},
        }
        yield (
            sentence.format(**slots) + ".",
            slots,
            ActiveGrammar.of(Vocabulary(VocabularySource(Path("trial"), json.dumps(document)))),
        )


def garble(speech: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A sound with no words: the speech backwards, or noise that rises and falls as it does."""
    if rng.random() < 0.5:
        return speech[::-1]
    return rng.normal(size=len(speech)) * np.convolve(np.abs(speech), np.hanning(2000), "same")


def racket(rng: np.random.Generator) -> np.ndarray:
    """A few cries, rings or knocks: each a gliding tone and some hiss, which swell and die away."""
    sounds = []
    for _ in range(rng.integers(1, 4)):
        time = np.linspace(0, 1, int(rng.uniform(0.1, 0.7) * SAMPLE_RATE))
        pitch = np.interp(time, [0, rng.random(), 1], 10 ** rng.uniform(2.1, 3) * rng.uniform(0.7, 1.3, 3))
        phase = 2 * np.pi * np.cumsum(pitch * rng.normal(1, rng.uniform(0, 0.3), len(time))) / SAMPLE_RATE
        tone = sum(rng.random() ** 3 * np.sin(harmonic * phase) for harmonic in range(1, int(6000 / pitch.max())))
        hiss = rng.normal(0, rng.random() ** 3 * 3, len(time))
        sounds += [
            (tone + hiss) * time ** rng.random() * (1 - time) ** rng.uniform(0.3, 5),
            np.zeros(rng.integers(3000)),
        ]
    return np.concatenate(sounds)


def degrade(speech: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    speech = np.pad(
        soxr.resample(speech, SAMPLE_RATE * rng.uniform(0.85, 1.15), SAMPLE_RATE), (SAMPLE_RATE // 4, SAMPLE_RATE // 8)
    )
    room = rng.normal(size=SAMPLE_RATE // 4) * np.exp(
        -np.arange(SAMPLE_RATE // 4) / SAMPLE_RATE / rng.uniform(0.01, 0.06)
    )
    room *= rng.uniform(0, 0.5) / np.linalg.norm(room)
    room[0] = 1
    hertz = np.fft.rfftfreq(len(speech), 1 / SAMPLE_RATE)
    muffle = 1 / (1 + (hertz / rng.uniform(3000, 9000)) ** 4)
    speech = np.fft.irfft(np.fft.rfft(speech) * np.fft.rfft(room, len(speech)) * muffle, len(speech))
    noise = np.fft.irfft(np.fft.rfft(rng.normal(size=len(speech))) / (50 + hertz) ** rng.uniform(0, 1), len(speech))
    return (speech + noise * speech.std() / noise.std() * 10 ** (-rng.uniform(5, 40) / 20)).astype(np.float32)


def fit(features: np.ndarray, is_right: np.ndarray) -> np.ndarray:
    """Logistic regression by Newton's method, with a light ridge."""
    weights = np.zeros(features.shape[1])
    for _ in range(25):
        predicted = 1 / (1 + np.exp(-features @ weights))
        curvature = features.T * (predicted * (1 - predicted)) @ features + np.eye(len(weights))
        weights += np.linalg.solve(curvature, features.T @ (is_right - predicted) - weights)
    return weights


def gather(model: str, count: int, seed: int) -> list[list[float]]:
    """For each trial that has a candidate: whether it is right, a one for the bias, and its evidence."""
    rng, racket_rng = np.random.default_rng(seed), np.random.default_rng(seed + SEEDS)
    recognizer = WhisperRecognizer(WhisperModel(whisper_files(model).prepare()))
    voices = [PiperVoice(piper_files(name).prepare(), steady=True) for name in VOICES]
    rows, earlier = [], ([], None)
    for text, slots, vocabulary in trials(count, rng):
        voice = voices[rng.choice(len(voices), p=list(VOICES.values()))]
        speech = soxr.resample(np.concatenate(list(voice.speak(text))), voice.rate, SAMPLE_RATE)
        sounds = [(speech, slots)] + [(garble(speech, rng), None)] * (rng.random() < GARBLED)
        if rng.random() < TALK and earlier[1] and earlier[1].keys() != slots.keys():
            sounds.append(earlier)
        earlier = speech, slots
        sounds = [(degrade(sound, rng), meant) for sound, meant in sounds]
        if racket_rng.random() < GARBLED:
            sounds.append((degrade(racket(racket_rng), racket_rng), None))
        for sound, meant in sounds:
            if candidate := run_job(recognizer.recognize(sound, vocabulary)).candidate:
                rows.append([candidate.match.slots == meant, 1, *candidate.evidence])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=ENGLISH_WHISPER)
    parser.add_argument("--trials", type=int, default=1600)
    args = parser.parse_args()
    with ProcessPoolExecutor() as pool:
        table = np.concatenate(list(pool.map(partial(gather, args.model, args.trials // SEEDS), range(SEEDS))))
    fitted, right = fit(table[:, 1:], table[:, 0]), table[:, 0].mean()
    fitted[0] += np.log((1 - right) / right)  # to even odds, whatever the mix of trials
    bias, *weights = fitted.round(2).tolist()
    print(f"{len(table)} trials had a candidate, and {right:.0%} of those were right")
    print(f"BIAS = {bias}\nWEIGHTS = {ConfidenceFeatures(*weights)}")


if __name__ == "__main__":
    main()
