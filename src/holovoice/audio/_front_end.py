"""From a stream in any format to 16 kHz history, and a level and a chance of speech for every 8 ms."""

from typing import NamedTuple

import numpy as np

from holovoice._arrays import SAMPLE_RATE, Floats, variances
from holovoice.audio.array._channel_faults import ChannelFaultDetector, ChannelFaults, healthy_channels
from holovoice.audio.array._profile import WearerDetector
from holovoice.audio.dsp._format import check_format
from holovoice.audio.dsp._resampler import Resampler
from holovoice.audio.dsp._ring_buffer import RingBuffer
from holovoice.audio.dsp._stft import Spectra, hann
from holovoice.audio.dsp._vad import SPEECH_THRESHOLD, VAD_WINDOW, Vad
from holovoice.audio.echo._canceller import EchoCanceller

HOP = VAD_WINDOW // 4

_LOUDEST = 2.0**31  # some programs write integer sample values into float files
_LONGEST_WRITE = SAMPLE_RATE // 2
_DOZE_S = 0.06  # while nothing is heard, audio is taken in batches this long, which cost less
_MEMORY = 0.9  # for each VAD window: a third of a second
_FLOOR_RISE = 1.02  # for each VAD window: 3 dB a second
_CLEAN_DB = 50  # above this, a better ratio of signal to noise is of no more use


class Hop(NamedTuple):
    end: int  # in 16 kHz samples since the stream began
    powers: list[float]  # by channel
    channel: int  # the one that best carries a voice just now
    speech: float  # its probability, in the latest whole VAD window
    faults: ChannelFaults = ("",)
    is_wearer: bool = True  # with no profile, anyone is


def window_spectra(window: Floats) -> Spectra:
    return np.fft.rfft(window * hann(VAD_WINDOW)[:, None], axis=0).astype(np.complex64, copy=False)


class FrontEnd:
    def __init__(self, rate: int, channels: int, history: int, mouth: Spectra | None = None) -> None:
        check_format(rate, channels)
        self.ring = RingBuffer(history, channels, SAMPLE_RATE)
        self._rate, self._taken = rate, 0
        self._resampler = Resampler(rate, SAMPLE_RATE, channels)
        self._vad = Vad(channels)
        self._held: list[Floats] = []
        self._held_us = 0
        self._picker = _ChannelPicker(channels)
        self._echo = EchoCanceller(channels, _LONGEST_WRITE)
        self._health = ChannelFaultDetector(channels)
        self._wearer = None if mouth is None else WearerDetector(mouth)
        self._analysed, self._channel, self._speech, self._is_wearer = 0, 0, 0.0, mouth is None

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
        lag_s = self._taken / self._rate - self._echo.input.written / SAMPLE_RATE
        self._taken += len(samples)
        resampled = self._resampler.process(samples)
        for first in range(0, len(resampled), _LONGEST_WRITE):
            time_us = self._held_us + round((first / SAMPLE_RATE - lag_s) * 1e6)
            self._keep(self._echo.process(resampled[first : first + _LONGEST_WRITE], time_us))

    def drain(self) -> None:
        """Let all that can be analysed now be, whatever would be gained by waiting."""
        self.flush()
        self._keep(self._echo.drain())

    def play(self, samples: Floats, *, is_first: bool) -> None:
        """Expect the echo of these 16 kHz samples of a reply."""
        self.flush()
        self._echo.play(samples, is_first=is_first)

    def cut(self) -> None:
        """What was given to `play` may not be played to its end."""
        self.flush()
        self._echo.cut()

    def _keep(self, samples: Floats) -> None:
        if len(samples):
            self.ring.write(samples, self._echo.input.time_us(self.ring.written))

    def analyse(self) -> list[Hop]:
        if not (count := (self.ring.written - self._analysed) // HOP):
            return []
        first = self._analysed - self._analysed % VAD_WINDOW
        samples = self.ring.read(first, self._analysed + count * HOP)
        fresh = np.ascontiguousarray(samples[-count * HOP :].reshape(count, HOP, -1).transpose(0, 2, 1))
        hops = []
        for powers in variances(fresh).tolist():
            end = self._analysed = self._analysed + HOP
            if end % VAD_WINDOW == 0:
                self._judge(samples[end - first - VAD_WINDOW : end - first])
            if self._echo.echoes and self._echo.echoes[0][0] == end:
                self._vad.note_echo(self._echo.echoes.popleft()[1])
                self._speech = 0.0
            hops.append(Hop(end, powers, self._channel, self._speech, self._health.faults, self._is_wearer))
        return hops

    def _judge(self, window: Floats) -> None:
        probabilities = self._vad.probabilities(window)
        if len(probabilities) > 1:
            has_speech = probabilities.max() >= SPEECH_THRESHOLD
            if has_speech or self._wearer:
                spectra = window_spectra(window)
                if has_speech:
                    self._health.add(window, spectra, probabilities)
                if self._wearer:
                    self._is_wearer = self._wearer.hears(spectra, healthy_channels(self._health.faults))
            self._channel = self._picker.pick(window, probabilities, healthy_channels(self._health.faults))
        self._speech = float(probabilities[self._channel])


class _ChannelPicker:
    """Speech is detected on one channel, which is also the beamformer's reference."""

    def __init__(self, channels: int) -> None:
        self._merit = np.zeros(channels)
        self._floor = np.full(channels, np.inf)

    def pick(self, window: Floats, probabilities: Floats, among: list[int]) -> int:
        power = window.var(axis=0) + 1e-12
        self._floor = np.minimum(power, self._floor * _FLOOR_RISE)
        clarity_db = np.minimum(10 * np.log10(power / self._floor), _CLEAN_DB)
        self._merit = self._merit * _MEMORY + probabilities * (10 + clarity_db)
        return among[int(self._merit[among].argmax())]
