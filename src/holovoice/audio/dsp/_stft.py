"""Short-time spectra of several channels, and the way back."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from holovoice._arrays import Floats

Spectra = NDArray[np.complex64]

TINY = 1e-20  # a power below any sound's, to divide by


@cache
def hann(size: int) -> Floats:
    return np.hanning(size + 1)[:-1].astype(np.float32)


def power(spectra: Spectra) -> Floats:
    squared: Floats = spectra.real**2 + spectra.imag**2
    return squared


def analyse(samples: Floats, size: int) -> Spectra:
    """From (samples, channels) to (bins, channels, frames). Frame n is centred on sample n * size / 2."""
    step = size // 2
    padded = np.pad(samples.T, ((0, 0), (step, step + -len(samples) % step)))
    frames = np.lib.stride_tricks.sliding_window_view(padded, size, axis=1)[:, ::step]
    return np.ascontiguousarray(np.fft.rfft(frames * np.sqrt(hann(size))).transpose(2, 0, 1), np.complex64)


def synthesise(spectra: Spectra) -> Floats:
    """From one channel's (bins, frames) to its samples."""
    frames = np.fft.irfft(spectra.T)
    frames *= np.sqrt(hann(size := frames.shape[1]))
    samples: Floats = (frames[:-1, size // 2 :] + frames[1:, : size // 2]).reshape(-1).astype(np.float32)
    return samples
