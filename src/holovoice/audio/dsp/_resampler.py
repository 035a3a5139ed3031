"""A streaming polyphase resampler.

soxr's stream holds audio back by tens of milliseconds, which is much of an answer's budget. This holds it
back by half its filter: 1 ms, or 2 ms from 8 kHz.
"""

import math
from functools import lru_cache

import numpy as np

from holovoice._arrays import Floats

_ZERO_CROSSINGS = 16
_PASSBAND = 0.94
_KAISER_BETA = 7.0
_MAX_PHASES = 1024  # odd rates round to the nearest of these
_BLOCK = 1024  # outputs computed at once, to bound the memory that a long chunk takes


@lru_cache(maxsize=16)
def _filters(source: int, target: int) -> Floats:
    narrowing = min(1, target / source)
    half = math.ceil(_ZERO_CROSSINGS / narrowing)
    phases = min(target // math.gcd(source, target), _MAX_PHASES)
    offsets = np.arange(1 - half, half + 1) - np.arange(phases)[:, None] / phases
    taps = np.sinc(offsets * narrowing * _PASSBAND) * np.i0(_KAISER_BETA * np.sqrt(1 - (offsets / half) ** 2))
    filters: Floats = (taps / taps.sum(axis=1, keepdims=True)).astype(np.float32)
    return filters


def _windows(samples: Floats, width: int) -> Floats:
    """As `sliding_window_view` does, whose checks take longer than the filtering."""
    shape = (len(samples), max(0, samples.shape[1] - width + 1), width)
    return np.ndarray(shape, np.float32, samples, 0, (*samples.strides, samples.strides[1]))


class Resampler:
    """Output sample n lies at the time of input sample n * source / target, however the input is chunked."""

    def __init__(self, source: int, target: int, channels: int) -> None:
        self._source, self._target = source, target
        self._filters = _filters(source, target)
        self.lookahead = 0 if source == target else self._filters.shape[1] // 2
        self._held = np.zeros((channels, max(0, self.lookahead - 1)), np.float32)
        self._held_from = 0  # counted so that an output's filter begins at its own position
        self._taken = self._made = 0

    def process(self, samples: Floats) -> Floats:
        if self._source == self._target:
            return samples
        self._held = np.ascontiguousarray(np.concatenate([self._held, samples.T], axis=1), np.float32)
        self._taken += len(samples)
        ready = max(self._made, -((self.lookahead - self._taken) * self._target // self._source))
        output = np.empty((ready - self._made, len(self._held)), np.float32)
        phases, width = self._filters.shape
        windows = _windows(self._held, width)
        for first in range(0, len(output), _BLOCK):
            indices = self._made + np.arange(first, min(first + _BLOCK, len(output)))
            whole, fraction = np.divmod(indices * self._source, self._target)
            taps = self._filters[fraction * phases // self._target]
            for channel, own in enumerate(windows):
                output[first : first + _BLOCK, channel] = np.einsum("nk,nk->n", own[whole - self._held_from], taps)
        needed = ready * self._source // self._target
        self._held, self._held_from, self._made = self._held[:, needed - self._held_from :], needed, ready
        return output
