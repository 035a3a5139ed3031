"""Detection of microphone channels that are dead, inverted or clipping."""

import numpy as np

from holovoice._arrays import SAMPLE_RATE, Floats
from holovoice.audio.dsp._stft import EPSILON, Spectra
from holovoice.audio.dsp._vad import VAD_WINDOW

ChannelFaults = tuple[str, ...]  # by channel: "dead", "clipping", "inverted", or empty where it is healthy

_SMOOTHING = 0.99  # for each window of speech: three seconds of it
_CHECK_EVERY_WINDOWS = 4
# Waves this long reach every microphone of a headset in step.
_LOW_BINS = slice(90 * VAD_WINDOW // SAMPLE_RATE, 400 * VAD_WINDOW // SAMPLE_RATE)
_DEAD_POWER_RATIO = 10 ** (-35 / 10)  # of the median channel's power
_DEAF_SPEECH_RATIO = 0.2  # of the best channel's probability of speech
_UNRELATED_CORRELATION = 0.15
_RELATED_CORRELATION = 0.5
_NEAR_PEAK = 0.85  # of a window's peak. Speech seldom stays above this, and a clipped wave does
_CLIPPED_SHARE = 0.1  # of the samples near the peak, above which a channel clips
_CLIPPED_RATIO = 3.0  # and it must be this many times the best channel's share
_HYSTERESIS = 0.6  # a fault is kept until its measure has fallen to this share, so that it does not flicker


class ChannelFaultDetector:
    """Finds faulty channels by comparing each with the others while someone speaks."""

    def __init__(self, channels: int) -> None:
        self.faults: ChannelFaults = ("",) * channels
        self._windows = 0
        # Sums that decay by `_SMOOTHING`.
        self._low_covariance = np.zeros((channels, channels))
        self._power = np.zeros(channels)
        self._near_peak_power = np.zeros(channels)
        self._speech = np.zeros(channels)

    def add(self, window: Floats, spectra: Spectra, speech: Floats) -> None:
        """Take a window in which some channel has speech, its (bins, channels), and each channel's probability."""
        magnitudes = np.abs(window - window.mean(axis=0))
        near_peak_shares = (magnitudes > _NEAR_PEAK * magnitudes.max(axis=0)).mean(axis=0)
        powers = window.var(axis=0)
        low = spectra[_LOW_BINS]
        self._low_covariance = self._low_covariance * _SMOOTHING + (low.T @ low.conj()).real
        self._power = self._power * _SMOOTHING + powers
        self._near_peak_power = self._near_peak_power * _SMOOTHING + powers * near_peak_shares
        self._speech = self._speech * _SMOOTHING + speech
        self._windows += 1
        if self._windows % _CHECK_EVERY_WINDOWS == 0:
            self.faults = self._find_faults()

    def _find_faults(self) -> ChannelFaults:
        """If every channel seems faulty, the last verdict stands."""
        hysteresis = np.where([bool(each) for each in self.faults], _HYSTERESIS, 1)
        scale = np.sqrt(np.diag(self._low_covariance)) + EPSILON
        correlations = self._low_covariance / scale / scale[:, None] - np.eye(len(scale))

        is_silent = self._power * hysteresis < _DEAD_POWER_RATIO * np.sort(self._power)[len(scale) // 2]
        is_deaf = self._speech * hysteresis < _DEAF_SPEECH_RATIO * self._speech.max()
        is_unrelated = np.abs(correlations).max(axis=1) * hysteresis < _UNRELATED_CORRELATION
        is_dead = is_silent | (is_deaf & is_unrelated)
        if is_dead.all():
            return self.faults
        is_alive = ~is_dead

        near_peak = self._near_peak_power / (self._power + EPSILON)
        clipping_share = max(_CLIPPED_SHARE, _CLIPPED_RATIO * near_peak[is_alive].min())
        is_clipping = is_alive & (near_peak > hysteresis * clipping_share)

        related = _RELATED_CORRELATION * hysteresis[:, None]
        opposed = (-correlations[:, is_alive] > related).sum(axis=1)
        agreed = (correlations[:, is_alive] > related).sum(axis=1)
        is_inverted = opposed > agreed + 1
        alive = np.flatnonzero(is_alive)
        if alive.size == 2:  # either may be the inverted one, so the first is trusted
            is_inverted[alive[1]] = opposed[alive[1]] > 0

        faults = np.select([is_dead, is_clipping, is_inverted], ["dead", "clipping", "inverted"], "").tolist()
        return self.faults if all(faults) else tuple(faults)


def healthy_channels(faults: ChannelFaults) -> list[int]:
    return [channel for channel, fault in enumerate(faults) if not fault]
