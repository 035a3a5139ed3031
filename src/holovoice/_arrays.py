"""The NumPy type of audio samples, the sample rate that every model takes, and conversions to and from PCM."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

SAMPLE_RATE = 16_000
_PCM_STEP = np.float32(1 / 32768)  # the value of one unit of 16-bit PCM


def samples_in(milliseconds: float) -> int:
    """How many samples that time holds at `SAMPLE_RATE`."""
    return round(milliseconds * SAMPLE_RATE / 1000)


def centred(rows: Floats) -> Floats:
    """Each row minus its mean."""
    result: Floats = rows - np.add.reduce(rows, axis=-1, keepdims=True) / rows.shape[-1]
    return result


def variances(rows: Floats) -> Floats:
    """Each row's variance. On a packet's few samples, `np.var` takes several times as long."""
    deviations = centred(rows)
    result: Floats = np.vecdot(deviations, deviations) / rows.shape[-1]
    return result


def to_pcm(samples: Floats) -> bytes:
    """Encode as little-endian 16-bit PCM, clipping at full scale."""
    return (np.clip(samples, -1, 1) * 32767).round().astype("<i2").tobytes()


def from_pcm(pcm: bytes | memoryview) -> Floats:
    """Decode little-endian 16-bit PCM."""
    samples: Floats = np.frombuffer(pcm, "<i2") * _PCM_STEP
    return samples
