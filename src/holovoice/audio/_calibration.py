"""Learning a wearer's profile from their speech."""

import numpy as np

from holovoice._arrays import SAMPLE_RATE, Floats
from holovoice._errors import HoloVoiceError
from holovoice.audio._front_end import FrontEnd
from holovoice.audio.array._channel_faults import ChannelFaults
from holovoice.audio.array._profile import PROFILE_BINS, Profile
from holovoice.audio.array._wearer_detector import SalientBinDetector, WearerDetector
from holovoice.audio.dsp._stft import EPSILON, Spectra, power, window_spectra
from holovoice.audio.dsp._vad import VAD_WINDOW

MIN_SPEECH_S = 3.0
MAX_SPEECH_S = 60.0  # what follows is ignored
CLEAR_SPEECH_THRESHOLD = 0.7

_MIN_MATCHING_SHARE = 0.7  # of the speech that it was learnt from, which the profile must accept
_FAINT_BIN_WEIGHT = 0.01  # a salient bin has 1 more
_MIN_EIGENVALUE_RATIO = 1e-6  # the share of power that must differ between channels


class Calibrator:
    """Learns a `Profile`: for each frequency, the principal eigenvector of the covariance of the wearer's speech."""

    def __init__(self) -> None:
        self._windows: list[tuple[Spectra, bool]] = []  # and whether each is speech
        self._covariance = np.zeros((PROFILE_BINS, 0, 0), np.complex128)
        self._faults: ChannelFaults = ()
        self.speech_s = 0.0

    def begin(self, name: str, rate: int, channels: int) -> None:
        """Start on a stream or a file, whose samples then go to `add`."""
        if channels < 2:
            raise HoloVoiceError(f"{name}: a profile needs two microphones or more, and this has one channel")
        if not self._covariance.size:
            self._covariance = np.zeros((PROFILE_BINS, channels, channels), np.complex128)
        if channels != (before := self._covariance.shape[1]):
            raise HoloVoiceError(f"{name}: it has {channels} channels, and the audio before it had {before}")
        self._front_end = FrontEnd(rate, channels, 2 * SAMPLE_RATE)
        self._salience = SalientBinDetector()

    def add(self, samples: Floats) -> None:
        """Take the next samples, at most a second of them at once."""
        for hop in self._front_end.feed(samples, 0):
            if hop.end % VAD_WINDOW or self.speech_s >= MAX_SPEECH_S:
                continue
            spectra = window_spectra(self._front_end.ring.read(hop.end - VAD_WINDOW, hop.end))
            powers = power(spectra).sum(axis=1)
            weights = (self._salience.salient_bins(powers) + _FAINT_BIN_WEIGHT) / (powers + EPSILON)
            is_speech = hop.speech >= CLEAR_SPEECH_THRESHOLD
            if is_speech or not self._windows or self._windows[-1][1]:  # of each pause, only the first window
                self._windows.append((spectra, is_speech))
            if is_speech:
                self._covariance += weights[:, None, None] * spectra[:, :, None] * spectra[:, None].conj()
                self._faults = hop.faults
                self.speech_s += VAD_WINDOW / SAMPLE_RATE

    def profile(self) -> Profile:
        """Raises `HoloVoiceError` if what was heard would give a useless profile."""
        if self.speech_s < MIN_SPEECH_S:
            raise HoloVoiceError(f"only {self.speech_s:.1f} s of speech was heard; it needs {MIN_SPEECH_S:g} s")
        for channel, fault in enumerate(self._faults):
            if fault == "clipping":
                raise HoloVoiceError(f"channel {channel} is clipping; turn the input down, and try again")
        eigenvalues, eigenvectors = np.linalg.eigh(self._covariance)
        if np.median(eigenvalues[:, -2] / (eigenvalues[:, -1] + EPSILON)) < _MIN_EIGENVALUE_RATIO:
            raise HoloVoiceError("the channels are copies of one microphone, so they cannot tell talkers apart")
        gains = eigenvectors[..., -1].astype(np.complex64)
        if (share := self._matching_share(gains)) < _MIN_MATCHING_SHARE:
            raise HoloVoiceError(
                f"only {share:.0%} of the speech came from one place close by; wear the headset, and speak alone "
                "somewhere quieter"
            )
        return Profile.from_gains(gains)

    def _matching_share(self, gains: Spectra) -> float:
        """How much of the speech so far these gains would take for the wearer's."""
        detector = WearerDetector(gains)
        channels = list(range(gains.shape[1]))
        verdicts = [(detector.is_wearer(spectra, channels), is_speech) for spectra, is_speech in self._windows]
        return float(np.mean([is_wearer for is_wearer, is_speech in verdicts if is_speech]))
