"""From a stream in any format to 16 kHz history, and a level and a chance of speech for every 8 ms."""

from typing import NamedTuple

import numpy as np

from holovoice._arrays import RATE, Floats
from holovoice.audio._format import check_format
from holovoice.audio._resampler import Resampler
from holovoice.audio._ring import RingBuffer
from holovoice.audio._vad import VAD_WINDOW, Vad

HOP = VAD_WINDOW // 4

_LOUDEST = 2.0**31  # some programs write integer sample values into float files
_DOZE_S = 0.06  # while nothing is heard, audio is taken in batches this long, which cost less
_MEMORY = 0.9  # for each VAD window: a third of a second
_FLOOR_RISE = 1.02  # for each VAD window: 3 dB a second
_CLEAN_DB = 50  # above this, a better ratio of signal to noise is of no more use


class Hop(NamedTuple):
    end: int  # in 16 kHz samples since the stream began
    powers: list[float]  # by channel
    channel: int  # the one that best carries a voice just now
    speech: float  # its probability, in the latest whole VAD window


class FrontEnd:
    def __init__(self, rate: int, channels: int, history: int) -> None:
        check_format(rate, channels)
        self.ring = RingBuffer(history, channels, RATE)
        self._rate, self._taken = rate, 0
        self._resampler = Resampler(rate, RATE, channels)
        self._vad = Vad(channels)
        self._held: list[Floats] = []
        self._held_us = 0
        self._picker = _ChannelPicker(channels)
        self._analysed, self._channel, self._speech = 0, 0, 0.0

    def feed(self, samples: Floats, time_us: int) -> list[Hop]:
        self.write(samples, time_us)
        self.flush()
        return self.analyse()

    def write(self, samples: Floats, time_us: int) -> None:
        """Take (samples, channels) whose first was captured at `time_us`."""
        self._held_us = self._held_us if self._held else time_us
        self._held.append(samples)
        if not self._vad.is_dozing or sum(map(len, self._held)) >= _DOZE_S * self._rate:
            self.flush()

    def flush(self) -> None:
        if not self._held:
            return
        samples, self._held = np.concatenate(self._held), []
        if not np.abs(samples).max(initial=0) <= _LOUDEST:  # one NaN would stay in the VAD's state for ever
            samples = np.where(np.abs(samples) <= _LOUDEST, samples, np.float32(0))
        lag_s = self._taken / self._rate - self.ring.written / RATE
        self._taken += len(samples)
        if len(resampled := self._resampler.process(samples)):
            self.ring.write(resampled, self._held_us - round(lag_s * 1e6))

    def analyse(self) -> list[Hop]:
        if not (count := (self.ring.written - self._analysed) // HOP):
            return []
        first = self._analysed - self._analysed % VAD_WINDOW
        samples = self.ring.read(first, self._analysed + count * HOP)
        fresh = np.ascontiguousarray(samples[-count * HOP :].reshape(count, HOP, -1).transpose(0, 2, 1))
        hops = []
        for powers in fresh.var(axis=2).tolist():
            end = self._analysed = self._analysed + HOP
            if end % VAD_WINDOW == 0:
                window = samples[end - first - VAD_WINDOW : end - first]
                probabilities = self._vad.probabilities(window)
                self._channel = self._picker.pick(window, probabilities)
                self._speech = float(probabilities[self._channel])
            hops.append(Hop(end, powers, self._channel, self._speech))
        return hops


class _ChannelPicker:
    """Mixing channels would cancel an inverted one and add a noisy one, so one is chosen."""

    def __init__(self, channels: int) -> None:
        self._merit = np.zeros(channels)
        self._floor = np.full(channels, np.inf)

    def pick(self, window: Floats, probabilities: Floats) -> int:
        if len(self._merit) == 1:
            return 0
        power = window.var(axis=0) + 1e-12
        self._floor = np.minimum(power, self._floor * _FLOOR_RISE)
        clarity_db = np.minimum(10 * np.log10(power / self._floor), _CLEAN_DB)
        self._merit = self._merit * _MEMORY + probabilities * (10 + clarity_db)
        return int(self._merit.argmax())
