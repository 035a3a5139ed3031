"""How a reply reaches each microphone: a Kalman filter for every frequency, over the reply's last few spectra."""

from typing import NamedTuple

import numpy as np

from holovoice._arrays import Floats
from holovoice.audio.dsp._stft import TINY, Spectra, power

FRAME, STEP = 512, 128
BINS = FRAME // 2 + 1
RADIANS = np.linspace(0, np.pi, BINS, dtype=np.float32)  # for each sample of delay

_TAPS = np.array([0, 1, 2, 3, 5, 7, 9, 11])  # in steps; the first is a step ahead of the direct sound
_PRIOR = np.diag([0.1, 1, 0.3, 0.1, 0.03, 0.02, 0.01, 0.01]).astype(np.complex64)
_WANDER = 3e-4  # of the prior, for each step
_DOUBT = 0.3  # of the prior, for each new reply
_DECAY = 0.88  # of the room's sound, for each step
_LEAKS = 3e-4, 0.03, 0.3  # the least, first and most share of an echo that is left after subtraction
_MARGIN = 3.0  # times what is expected to be left, which is suppressed
_NEAR = 0.3  # of the level halfway, in decibels, between the echo and what is left of it: more is a voice
_LEVEL_DECAY = 0.99


class Cleaned(NamedTuple):
    spectra: Spectra
    is_echo: bool  # nothing else stands out of it
    lateness: float  # in samples: by this much the echo came after its prediction


class EchoPath:
    def __init__(self, channels: int) -> None:
        self._played: Spectra = np.zeros((BINS, _TAPS[-1] + 1), np.complex64)
        self._weights: Spectra = np.zeros((BINS, len(_TAPS), channels), np.complex64)
        self._doubt: Spectra = np.zeros((BINS, len(_TAPS), len(_TAPS)), np.complex64)
        self._prior: Spectra | None = None
        self._noise = self._ringing = np.zeros(BINS, np.float32)
        self._leak = np.full(BINS, _LEAKS[1], np.float32)
        self._level = 0.0

    def begin(self, gain: float, coming: float) -> None:
        """A reply is found, with about this ratio of heard to played power. It is about to play at `coming`."""
        is_first, self._prior = self._prior is None, _PRIOR * np.float32(gain)
        self._doubt += self._prior * (1 if is_first else _DOUBT)
        self._leak = np.maximum(self._leak, _LEAKS[1])  # the volume or the path may have changed since the last
        self._level = max(self._level, _LEAKS[1] ** 0.5 * gain * coming * (FRAME / 2) ** 2)  # a soft start is no guide

    def clean(self, heard: Spectra, played: Spectra, *, may_have_stopped: bool) -> Cleaned:
        """Take (bins, channels) from the microphones, and the reply's spectrum of one step later."""
        assert self._prior is not None
        self._played = np.concatenate([played[:, None], self._played[:, :-1]], axis=1)
        taps = self._played[:, None, _TAPS]
        echo = (taps @ self._weights)[:, 0]
        rest, spread = heard - echo, self._doubt @ taps.conj().swapaxes(1, 2)
        unsure = np.abs((taps @ spread)[:, 0, 0].real)
        rest_power, echo_power = _mean_power(rest), _mean_power(echo)
        self._ringing = np.maximum(_blurred(echo_power), self._ringing * _DECAY)
        lateness = 0.0
        if may_have_stopped:  # and then subtracting would add an echo
            heard_power = _mean_power(heard)
            rest = np.where((_blurred(heard_power) < _blurred(rest_power))[:, None], heard, rest)
            rest_power = _mean_power(rest)
        else:
            self._noise = 0.6 * self._noise + 0.4 * rest_power
            trust = 1 / (unsure + self._noise + TINY)
            gain = spread * trust[:, None, None]
            self._weights += gain * rest[:, None]
            self._doubt += self._prior * _WANDER - gain * spread.conj().swapaxes(1, 2)
            slope = RADIANS * trust
            lateness = -float(slope @ (rest * echo.conj()).imag.mean(axis=1)) / (
                float(slope @ (RADIANS * echo_power)) + 10
            )
            steps = np.where(rest_power > self._leak * self._ringing, np.float32(1.02), np.float32(0.98))
            self._leak = np.where(echo_power > self._ringing / 4, self._leak * steps, self._leak).clip(*_LEAKS[::2])
        left = self._leak * self._ringing
        self._level = max(float(left.sum() * self._ringing.sum()) ** 0.5, self._level * _LEVEL_DECAY)
        left = _MARGIN * (left + unsure)
        is_echo = float(np.maximum(rest_power - 2 * left, 0).sum()) < _NEAR * self._level
        kept = np.maximum(1 - left / (rest_power + TINY), 0.1)
        return Cleaned(rest * kept[:, None], is_echo, lateness)


def _mean_power(spectra: Spectra) -> Floats:
    mean: Floats = power(spectra).sum(axis=1) / spectra.shape[1]
    return mean


def _blurred(powers: Floats) -> Floats:
    return np.convolve(powers, np.array([0.1, 0.2, 0.4, 0.2, 0.1], np.float32), "same")
