"""Telling the wearer's voice from a bystander's, by the path that it takes to the microphones."""

import numpy as np
from numpy.typing import NDArray

from holovoice._arrays import SAMPLE_RATE, Floats
from holovoice.audio.array._profile import PROFILE_BINS
from holovoice.audio.dsp._stft import EPSILON, Spectra, power

_BIN_HERTZ = np.linspace(0, SAMPLE_RATE / 2, PROFILE_BINS)
# The share of a bin's power that may come another way. Long waves are alike from anywhere, and short ones
# change when the headset slips.
_TOLERANCE = np.minimum(3e-5 * _BIN_HERTZ, 0.2) * (_BIN_HERTZ >= 300)

_MIN_SNR = 10.0  # of a salient bin, over its noise floor
_DYNAMIC_RANGE = 1e-4  # of a window's strongest bin
_FLOOR_RISE = 1.03  # for each window

_PSEUDOCOUNT = 8  # bins, which count against any share so that a handful cannot decide
_AVERAGED_WINDOWS = 3
_MIN_SHARE_BY_CHANNELS = {2: 0.5, 3: 0.3}  # with fewer channels, more bins fit by chance
_MIN_SHARE = 0.2


class SalientBinDetector:
    """Tracks the noise floor of each frequency bin, and picks the bins of each window that are well above it."""

    def __init__(self) -> None:
        self._smoothed: Floats | None = None
        self._floor = np.full(PROFILE_BINS, np.inf)

    def salient_bins(self, powers: Floats) -> NDArray[np.bool_]:
        self._smoothed = powers if self._smoothed is None else 0.7 * self._smoothed + 0.3 * powers
        self._floor = np.minimum(np.maximum(self._floor, EPSILON) * _FLOOR_RISE, self._smoothed)
        threshold = np.maximum(_MIN_SNR * self._floor, _DYNAMIC_RANGE * powers.max())
        is_salient: NDArray[np.bool_] = (powers > threshold) & (_TOLERANCE > 0)
        return is_salient


class WearerDetector:
    """Decides whether a sound is the wearer's, by how many of its bins match the mouth's relative transfer function."""

    def __init__(self, gains: Spectra) -> None:
        self._gains = gains
        self._salience = SalientBinDetector()
        self._shares = [0.0] * _AVERAGED_WINDOWS  # of the salient bins that matched

    def is_wearer(self, spectra: Spectra, channels: list[int]) -> bool:
        """Take the next window, and judge the latest few. With one channel left, anyone counts as the wearer."""
        spectra = spectra[:, channels]
        gains = self._gains[:, channels]
        powers = power(spectra).sum(axis=1)
        from_mouth = power((spectra * gains.conj()).sum(axis=1)) / (power(gains).sum(axis=1) + EPSILON)
        is_salient = self._salience.salient_bins(powers)
        is_match = is_salient & (powers - from_mouth < _TOLERANCE * powers)
        share = np.count_nonzero(is_match) / (np.count_nonzero(is_salient) + _PSEUDOCOUNT)
        self._shares = [*self._shares[1:], share]
        min_share = _MIN_SHARE_BY_CHANNELS.get(len(channels), _MIN_SHARE)
        return len(channels) == 1 or sum(self._shares) / len(self._shares) > min_share
