"""Notice a channel that is dead, inverted or clipping, by comparing it with the others while someone speaks."""

import numpy as np

from holovoice._arrays import SAMPLE_RATE, Floats
from holovoice.audio.dsp._stft import TINY, Spectra
from holovoice.audio.dsp._vad import VAD_WINDOW

ChannelFaults = tuple[str, ...]  # by channel, and empty where it is sound

_MEMORY = 0.99  # for each window of speech: three seconds of it
_LEAST_WINDOWS = 4
# Waves this long reach every microphone of a headset in step.
_LOW = slice(90 * VAD_WINDOW // SAMPLE_RATE, 400 * VAD_WINDOW // SAMPLE_RATE)
_DEAD = 10 ** (-35 / 10)
_UNRELATED, _RELATED = 0.15, 0.5  # correlations
_CREST = 0.85  # of a window's peak. Speech seldom stays above this, and a clipped wave does
_FLAT, _FLATTER = 0.1, 3.0
_RELAPSE = 0.6  # a fault is kept until its measure has fallen to this share, so that it does not flicker


class ChannelFaultDetector:
    def __init__(self, channels: int) -> None:
        self.faults: ChannelFaults = ("",) * channels
        self._windows = 0
        self._low = np.zeros((channels, channels))
        self._power, self._flat, self._speech = np.zeros((3, channels))

    def add(self, window: Floats, spectra: Spectra, speech: Floats) -> None:
        """Take a window in which some channel has speech, its (bins, channels), and each channel's chance of it."""
        levels, powers = np.abs(window - window.mean(axis=0)), window.var(axis=0)
        self._low = self._low * _MEMORY + (spectra[_LOW].T @ spectra[_LOW].conj()).real
        self._power = self._power * _MEMORY + powers
        self._flat = self._flat * _MEMORY + powers * (levels > _CREST * levels.max(axis=0)).mean(axis=0)
        self._speech = self._speech * _MEMORY + speech
        self._windows += 1
        if self._windows % _LEAST_WINDOWS == 0:
            self.faults = self._judge()

    def _judge(self) -> ChannelFaults:
        ease = np.where([bool(each) for each in self.faults], _RELAPSE, 1)
        scale = np.sqrt(np.diag(self._low)) + TINY
        correlations = self._low / scale / scale[:, None] - np.eye(len(scale))
        is_dead = self._power * ease < _DEAD * np.sort(self._power)[len(scale) // 2]
        is_deaf = self._speech * ease < 0.2 * self._speech.max()
        is_dead |= is_deaf & (np.abs(correlations).max(axis=1) * ease < _UNRELATED)
        if is_dead.all():
            return self.faults
        flat = self._flat / (self._power + TINY)
        clips = ~is_dead & (flat > ease * max(_FLAT, _FLATTER * flat[~is_dead].min()))
        opposed, agreed = (
            (sign * correlations[:, ~is_dead] > _RELATED * ease[:, None]).sum(axis=1) for sign in (-1, 1)
        )
        is_inverted = opposed > agreed + 1
        if (pair := np.flatnonzero(~is_dead)).size == 2:  # either may be the one, so the first is trusted
            is_inverted[pair[1]] = opposed[pair[1]] > 0
        faults = np.select([is_dead, clips, is_inverted], ["dead", "clipping", "inverted"], "").tolist()
        return self.faults if all(faults) else tuple(faults)


def healthy_channels(faults: ChannelFaults) -> list[int]:
    return [channel for channel, fault in enumerate(faults) if not fault]
