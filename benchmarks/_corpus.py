"""Labelled recordings, in mono at 16 kHz.

A corpus folder has a NAME.jsonl for each set. Each line has a `file`, relative to the folder, and may have an `intent`
with its `slots`, a `text`, and `speech_end` in seconds. A recording with no intent must fire nothing.
"""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

LOUDNESS_SAMPLES = 2048


class Clip(NamedTuple):
    path: Path
    expected: list[tuple[str, dict]]
    text: str | None
    speech_end: float | None

    def audio(self) -> np.ndarray:
        return soundfile.read(self.path, dtype="float32")[0]


def clips(labels: Path) -> list[Clip]:
    rows: Iterable[dict] = map(json.loads, labels.read_text(encoding="utf-8").splitlines())
    return [
        Clip(
            labels.parent / row["file"],
            [(row["intent"], row["slots"])] if row.get("intent") else [],
            row.get("text"),
            row.get("speech_end"),
        )
        for row in rows
    ]


def add_noise(speech: np.ndarray, noise: np.ndarray, snr_db: float, rng: np.random.Generator) -> np.ndarray:
    """The ratio is that of the loudest stretch of each."""
    noise = noise.take(rng.integers(len(noise)) + np.arange(len(speech)), mode="wrap")
    starts = np.arange(0, len(speech), LOUDNESS_SAMPLES)
    loud, loud_noise = (np.add.reduceat(each**2, starts).max() for each in (speech, noise))
    return speech + noise * np.float32((loud / loud_noise) ** 0.5 * 10 ** (-snr_db / 20))
