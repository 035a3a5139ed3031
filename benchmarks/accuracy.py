"""Score a vocabulary on labelled recordings, and show how far the confidence can be trusted.

Each line of a labels file is {"file": ..., "intent": ..., "slots": {...}}, with the file relative to it.
A recording with no intent must fire nothing.
"""

import argparse
import json
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import soundfile

from holovoice.models._runtime import Device
from holovoice.models._store import whisper_model
from holovoice.runtime._events import Command
from holovoice.runtime._handlers import Handlers
from holovoice.runtime._jobs import load_vocabulary, prepare
from holovoice.runtime._placement import Placement
from holovoice.runtime._replay import Replay
from holovoice.runtime._settings import load_settings

BANDS = (0, 0.5, 0.7, 0.9, 1.01)
LOUDNESS_SAMPLES = 2048


def add_noise(speech: np.ndarray, noise: np.ndarray, snr_db: float, rng: np.random.Generator) -> np.ndarray:
    """The ratio is that of the loudest stretch of each."""
    noise = noise.take(rng.integers(len(noise)) + np.arange(len(speech)), mode="wrap")
    starts = np.arange(0, len(speech), LOUDNESS_SAMPLES)
    loud, loud_noise = (np.add.reduceat(each**2, starts).max() for each in (speech, noise))
    return speech + noise * np.float32((loud / loud_noise) ** 0.5 * 10 ** (-snr_db / 20))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", help="the vocabulary")
    parser.add_argument("labels", type=Path, nargs="+", help=".jsonl files in a corpus folder")
    parser.add_argument("--model")
    parser.add_argument("--second-opinion")
    parser.add_argument("--patience", type=float)
    parser.add_argument("--form", choices=["fp16", "qdq"], help="run a device's graphs on the CPU")
    parser.add_argument("--noise", help="a mono recording at the same rate, to mix in")
    parser.add_argument("--snr", type=float, nargs="+", default=range(6, 25, 3), help="dB; recordings take turns")
    parser.add_argument("--limit", type=int, help="score only the first recordings")
    args = parser.parse_args()
    names = ("commands", "model", "second_opinion", "patience")
    settings = load_settings(**{name: getattr(args, name) for name in names})
    setup = prepare(settings, vocabulary := load_vocabulary(settings), speaks=False)
    if args.form:
        formed = Device(folder=whisper_model(settings.model).prepare_form(args.form))
        setup = replace(setup, placement=Placement(formed, formed))
    driver, rng = Replay(setup, vocabulary, Handlers()), np.random.default_rng(0)
    noise = soundfile.read(args.noise, dtype="float32")[0] if args.noise else None
    fired: list[tuple[float, bool]] = []
    for labels in args.labels:
        rows = [json.loads(line) for line in labels.read_text(encoding="utf-8").splitlines()][: args.limit]
        right, wrong, waits_ms = 0, 0, []
        for number, row in enumerate(rows):
            expected = [(row["intent"], row["slots"])] if row.get("intent") else []
            audio, rate = soundfile.read(labels.parent / row["file"], dtype="float32")
            audio = audio if noise is None else add_noise(audio, noise, args.snr[number % len(args.snr)], rng)
            audio = audio.reshape(len(audio), -1)
            commands = [each for each in driver.stream([audio], rate, audio.shape[1]) if isinstance(each, Command)]
            found = [(command.intent, command.slots) for command in commands]
            right += found == expected
            wrong += sum(each not in expected for each in found)
            fired += [(command.confidence, each in expected) for command, each in zip(commands, found, strict=True)]
            if found == expected != [] and row.get("speech_end"):
                waits_ms.append(1000 * (commands[0].frame / 60 - row["speech_end"]))
        wait = f", decided after {np.median(waits_ms):.0f} ms" if waits_ms else ""
        print(f"{labels.stem}: {len(rows)} recordings, {right / len(rows):.1%} right, {wrong} wrong commands{wait}")
    for low, high in pairwise(BANDS):
        if band := [is_right for confidence, is_right in fired if low <= confidence < high]:
            print(f"confidence {low:g} to {min(high, 1):g}: {sum(band)} of {len(band)} commands right")


if __name__ == "__main__":
    main()
