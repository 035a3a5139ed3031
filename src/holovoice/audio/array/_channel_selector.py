"""The choice of the channel that best carries a voice."""

import numpy as np

from holovoice._arrays import Floats

_SMOOTHING = 0.9  # for each VAD window: a third of a second
_FLOOR_RISE = 1.02  # for each VAD window: 3 dB a second
_MAX_SNR_DB = 50  # above this, a better ratio of signal to noise is of no more use


class ChannelSelector:
    """Picks the channel with the clearest speech. Speech is detected on it, and it is the beamformer's reference."""

    def __init__(self, channels: int) -> None:
        self._scores = np.zeros(channels)
        self._noise_floor = np.full(channels, np.inf)

    def select(self, window: Floats, speech: Floats, among: list[int]) -> int:
        """Take the next VAD window, and each channel's probability of speech in it."""
        power = window.var(axis=0) + 1e-12
        self._noise_floor = np.minimum(power, self._noise_floor * _FLOOR_RISE)
        snr_db = np.minimum(10 * np.log10(power / self._noise_floor), _MAX_SNR_DB)
        self._scores = self._scores * _SMOOTHING + speech * (10 + snr_db)
        return among[int(self._scores[among].argmax())]
