"""Learn a profile from the wearer's speech."""

import numpy as np

from holovoice._arrays import SAMPLE_RATE, Floats
from holovoice._errors import HoloVoiceError
from holovoice.audio._front_end import FrontEnd, window_spectra
from holovoice.audio.array._channel_faults import ChannelFaults
from holovoice.audio.array._profile import BINS, Profile, Salience, WearerDetector
from holovoice.audio.dsp._stft import TINY, Spectra, power
from holovoice.audio.dsp._vad import VAD_WINDOW

LEAST_SPEECH_S, ENOUGH_SPEECH_S = 3.0, 60.0
CLEAR_SPEECH = 0.7
_LEAST_FIT = 0.7  # of the speech that it was learnt from
_FAINT = 0.01  # the weight of a point that does not stand out
_DISTINCT = 1e-6  # the share of power that must differ between channels


class Calibrator:
    def __init__(self) -> None:
        self._windows: list[tuple[Spectra, bool]] = []  # and whether each is speech
        self._sums = np.zeros((BINS, 0, 0), np.complex128)
        self._faults: ChannelFaults = ()
        self.speech_s = 0.0

    def begin(self, name: str, rate: int, channels: int) -> None:
        """A stream or a file."""
        if channels < 2:
            raise HoloVoiceError(f"{name}: a profile needs two microphones or more, and this has one channel")
        if not self._sums.size:
            self._sums = np.zeros((BINS, channels, channels), np.complex128)
        if channels != (before := self._sums.shape[1]):
            raise HoloVoiceError(f"{name}: it has {channels} channels, and the audio before it had {before}")
        self._front_end, self._salience = FrontEnd(rate, channels, 2 * SAMPLE_RATE), Salience()

    def add(self, samples: Floats) -> None:
        """At most a second at once."""
        for hop in self._front_end.feed(samples, 0):
            if hop.end % VAD_WINDOW or self.speech_s >= ENOUGH_SPEECH_S:
                continue
            spectra = window_spectra(self._front_end.ring.read(hop.end - VAD_WINDOW, hop.end))
            powers, is_speech = power(spectra).sum(axis=1), hop.speech >= CLEAR_SPEECH
            weights = (self._salience.bins(powers) + _FAINT) / (powers + TINY)
            if is_speech or not self._windows or self._windows[-1][1]:
                self._windows.append((spectra, is_speech))
            if is_speech:
                self._sums += weights[:, None, None] * spectra[:, :, None] * spectra[:, None].conj()
                self._faults, self.speech_s = hop.faults, self.speech_s + VAD_WINDOW / SAMPLE_RATE

    def profile(self) -> Profile:
        if self.speech_s < LEAST_SPEECH_S:
            raise HoloVoiceError(f"only {self.speech_s:.1f} s of speech was heard; it needs {LEAST_SPEECH_S:g} s")
        for channel, fault in enumerate(self._faults):
            if fault == "clipping":
                raise HoloVoiceError(f"channel {channel} is clipping; turn the input down, and try again")
        strengths, vectors = np.linalg.eigh(self._sums)
        if np.median(strengths[:, -2] / (strengths[:, -1] + TINY)) < _DISTINCT:
            raise HoloVoiceError("the channels are copies of one microphone, so they cannot tell talkers apart")
        gains = vectors[..., -1].astype(np.complex64)
        detector, channels = WearerDetector(gains), list(range(gains.shape[1]))
        verdicts = [(detector.hears(spectra, channels), is_speech) for spectra, is_speech in self._windows]
        if (fit := np.mean([fits for fits, is_speech in verdicts if is_speech])) < _LEAST_FIT:
            raise HoloVoiceError(
                f"only {fit:.0%} of the speech came from one place close by; wear the headset, and speak alone "
                "somewhere quieter"
            )
        return Profile.of(gains)
