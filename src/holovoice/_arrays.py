"""Array types and the sample rate that every model listens at."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

SAMPLE_RATE = 16_000
_STEP = np.float32(1 / 32768)


def samples_in(milliseconds: float) -> int:
    return round(milliseconds * SAMPLE_RATE / 1000)


def centred(rows: Floats) -> Floats:
    result: Floats = rows - np.add.reduce(rows, axis=-1, keepdims=True) / rows.shape[-1]
    return result


def variances(rows: Floats) -> Floats:
    """As `var` over the last axis, which on a packet's few samples takes several times as long."""
    result: Floats = np.vecdot(rows := centred(rows), rows) / rows.shape[-1]
    return result


def to_pcm(samples: Floats) -> bytes:
    return (np.clip(samples, -1, 1) * 32767).round().astype("<i2").tobytes()


def from_pcm(pcm: bytes | memoryview) -> Floats:
    samples: Floats = np.frombuffer(pcm, "<i2") * _STEP
    return samples
