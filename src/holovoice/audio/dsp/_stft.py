"""The short-time Fourier transform (STFT) and its inverse, with square-root Hann windows that overlap by half."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from holovoice._arrays import Floats

Spectra = NDArray[np.complex64]

EPSILON = 1e-20  # a power below any sound's, which keeps a divisor from being zero


@cache
def hann(size: int) -> Floats:
    """The periodic Hann window."""
    return np.hanning(size + 1)[:-1].astype(np.float32)


def power(spectra: Spectra) -> Floats:
    squared: Floats = spectra.real**2 + spectra.imag**2
    return squared


def window_spectra(window: Floats) -> Spectra:
    """The spectra of a single Hann-windowed frame: from (samples, channels) to (bins, channels)."""
    return np.fft.rfft(window * hann(len(window))[:, None], axis=0).astype(np.complex64, copy=False)


def stft(samples: Floats, size: int) -> Spectra:
    """From (samples, channels) to (bins, channels, frames). Frame n is centred on sample n * size / 2."""
    step = size // 2
    padded = np.pad(samples.T, ((0, 0), (step, step + -len(samples) % step)))
    frames = np.lib.stride_tricks.sliding_window_view(padded, size, axis=1)[:, ::step]
    return np.ascontiguousarray(np.fft.rfft(frames * np.sqrt(hann(size))).transpose(2, 0, 1), np.complex64)


def istft(spectra: Spectra) -> Floats:
    """From one channel's (bins, frames) to its samples, by overlap-add."""
    frames = np.fft.irfft(spectra.T)
    size = frames.shape[1]
    frames *= np.sqrt(hann(size))
    samples: Floats = (frames[:-1, size // 2 :] + frames[1:, : size // 2]).reshape(-1).astype(np.float32)
    return samples
