"""The shape of one stretch of speech, in 16 kHz sample indices."""

from collections import Counter
from collections.abc import Iterable

from holovoice._arrays import samples_in
from holovoice.audio._front_end import HOP, Hop
from holovoice.audio._vad import SPEECH

FADED = 10 ** (-28 / 10)  # of the utterance's peak power
PRE_ROLL = samples_in(320)
VAD_LAG = samples_in(160)  # the longest that the VAD takes to notice a voice


class Utterance:
    def __init__(self, onset: int, earlier: Iterable[Hop], not_before: int) -> None:
        self.onset = onset
        self.start = max(not_before, onset - PRE_ROLL)
        self.now = self.last_speech = onset
        self._hops: list[Hop] = []
        self._votes: Counter[int] = Counter()
        self._peaks: dict[int, float] = {}
        self._last_loud: dict[int, int] = {}
        self.channel = 0
        for hop in earlier:
            if hop.end > max(self.start, onset - VAD_LAG):
                self.add(hop)

    def add(self, hop: Hop) -> None:
        self.now = hop.end
        self._hops.append(hop)
        for channel, power in enumerate(hop.powers):
            self._peaks[channel] = max(power, self._peaks.get(channel, 0))
            if power >= self._peaks[channel] * FADED:
                self._last_loud[channel] = hop.end
        if hop.speech >= SPEECH:
            self.last_speech = hop.end
            self._votes[hop.channel] += 1
            if self._votes[hop.channel] > self._votes[self.channel]:
                self.channel = hop.channel

    @property
    def peak(self) -> float:
        return self._peaks[self.channel]

    @property
    def last_loud(self) -> int:
        return self._last_loud[self.channel]

    @property
    def quiet(self) -> int:
        """How long the voice has been faded. In noise it never is."""
        return self.now - self.last_loud

    @property
    def silent(self) -> int:
        """How long the VAD has heard no speech. It notices about 100 ms after the fade."""
        return self.now - self.last_speech

    @property
    def clearest(self) -> float:
        return max(hop.speech for hop in self._hops)

    @property
    def voice_start(self) -> int:
        return next(hop.end for hop in self._hops if hop.powers[self.channel] >= self.peak * FADED) - HOP

    @property
    def voice_end(self) -> int:
        return self.last_loud if self.quiet >= samples_in(64) else self.last_speech
