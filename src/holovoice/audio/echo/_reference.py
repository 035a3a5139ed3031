"""A stretch of a reply that was sent to be played, and the search for it in the microphone's audio."""

import numpy as np

from holovoice._arrays import Floats, samples_in
from holovoice.audio.dsp._stft import TINY

LONGEST_DELAY = samples_in(2000)
LIKENESS = 0.11  # of whitened spectra, where 1 is a copy and unrelated speech stays under half of this

# Two unrelated bursts are somewhat alike at many lags, and an echo at one.
_SHARPNESS, _AROUND = 5.0, np.arange(-256, 256)
_KEPT = samples_in(4000)
_TAPER = np.hanning(128)[:64].astype(np.float32)  # a cut edge would look like a click in both signals


class Playback:
    """Positions are indices of the microphone's stream."""

    def __init__(self, sent: int) -> None:
        self.sent, self.length = sent, 0
        self.start: float | None = None  # where its first sample was heard
        self.is_confirmed = False  # by a second search: a vowel's first few periods fit at several delays
        self.is_cut = False  # so it may fall silent at any moment
        self._tail: Floats = np.zeros(0, np.float32)

    @property
    def end(self) -> int:
        """The latest at which it can still sound."""
        return (self.sent + LONGEST_DELAY if self.start is None else round(self.start)) + self.length

    def extend(self, samples: Floats) -> None:
        self._tail = np.concatenate([self._tail[-_KEPT:], samples])
        self.length += len(samples)

    def read(self, first: int, count: int) -> Floats:
        """By its own indices, with silence on both sides."""
        samples, first = np.zeros(count, np.float32), first - (self.length - len(self._tail))
        part = self._tail[max(0, first) : max(0, first + count)]
        samples[max(0, -first) :][: len(part)] = part
        return samples

    def find(self, heard: Floats, at: int, earliest: int) -> float | None:
        """Where it must have begun, if it is in these samples. The search is by cross-correlation of phases."""
        latest = max(self.sent, round(self.start or 0)) + LONGEST_DELAY
        first, last = max(0, at - latest), min(self.length, at + len(heard) - earliest)
        if last - first < 4 * len(_TAPER):
            return None
        size = 1 << (last - first + len(heard)).bit_length()
        cross = np.fft.rfft(_tapered(heard), size) * np.fft.rfft(_tapered(self.read(first, last - first)), size).conj()
        cross /= np.abs(cross) + TINY
        starts = np.arange(max(earliest, at - last), min(latest, at + len(heard) - first))
        by_lag = np.fft.irfft(cross)
        likeness = np.abs(by_lag[starts - at + first])
        if not len(starts) or likeness.max() < LIKENESS:
            return None
        if likeness.max() < _SHARPNESS * by_lag[(starts[likeness.argmax()] - at + first + _AROUND) % size].std():
            return None
        nearby = starts[likeness.argmax()] + np.linspace(-0.5, 0.5, 9)
        turns = np.outer(nearby - at + first, np.arange(0, len(cross), 8) / size)
        return float(nearby[np.abs((np.exp(2j * np.pi * turns) @ cross[::8]).real).argmax()])


def _tapered(samples: Floats) -> Floats:
    samples = samples.copy()
    samples[: len(_TAPER)] *= _TAPER
    samples[-len(_TAPER) :] *= _TAPER[::-1]
    return samples
