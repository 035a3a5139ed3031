"""Array types and the sample rate that every model listens at."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

RATE = 16_000
_STEP = np.float32(1 / 32768)


def samples_in(milliseconds: float) -> int:
    return round(milliseconds * RATE / 1000)


def to_pcm(samples: Floats) -> bytes:
    return (np.clip(samples, -1, 1) * 32767).round().astype("<i2").tobytes()


def from_pcm(pcm: bytes | memoryview) -> Floats:
    samples: Floats = np.frombuffer(pcm, "<i2") * _STEP
    return samples
