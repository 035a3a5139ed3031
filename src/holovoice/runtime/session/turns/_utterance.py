"""The shape of one stretch of speech, in 16 kHz sample indices."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from holovoice._arrays import samples_in
from holovoice.audio._front_end import HOP, Hop
from holovoice.audio.dsp._vad import SPEECH_THRESHOLD

FADED = 10 ** (-28 / 10)  # of the utterance's peak power
# Below that, a sound that rises out of a dip is still the voice: the "s" of "six". An echo only falls.
FAINTEST = 10 ** (-40 / 10)
RISE = 10 ** (8 / 10)
PRE_ROLL = samples_in(320)
VAD_LAG = samples_in(160)  # the longest that the VAD takes to notice a voice
CLEAR = 0.7  # the VAD's probability
WEARER_GAP = samples_in(320)  # speech that goes on for longer with no sign of the wearer is someone else's


class _Envelope:
    def __init__(self) -> None:
        self.peak = self._dip = self._previous = 0.0
        self.last_loud = 0

    def add(self, power: float, end: int) -> None:
        self.peak = max(self.peak, power)
        steady, self._previous = (power + self._previous) / 2, power  # one hop is less than a low voice's period
        if power >= self.peak * FADED or steady > max(self._dip * RISE, self.peak * FAINTEST):
            self.last_loud, self._dip = end, steady
        self._dip = min(self._dip, steady)


class Utterance:
    def __init__(self, onset: int, earlier: Iterable[Hop], not_before: int) -> None:
        self.onset = onset
        self.start = max(not_before, onset - PRE_ROLL)
        self.now = self.last_speech = onset
        self.hops: list[Hop] = []
        self._votes: Counter[int] = Counter()
        self._envelopes: defaultdict[int, _Envelope] = defaultdict(_Envelope)
        self.channel = self.clear = 0  # the latter in samples
        self._last_wearer: int | None = None
        self.earlier = tuple(earlier)
        for hop in self.earlier:
            if hop.end > max(self.start, onset - VAD_LAG):
                self.add(hop)

    def add(self, hop: Hop) -> None:
        self.now = hop.end
        self.hops.append(hop)
        for channel, power in enumerate(hop.powers):
            self._envelopes[channel].add(power, hop.end)
        if hop.is_wearer:
            self._last_wearer = hop.end
        if hop.speech >= SPEECH_THRESHOLD and hop.end - (self._last_wearer or hop.end) <= WEARER_GAP:
            self.clear += HOP * (hop.speech >= CLEAR)
            self.last_speech = hop.end
            self._votes[hop.channel] += 1
            if self._votes[hop.channel] > self._votes[self.channel]:
                self.channel = hop.channel

    @property
    def is_wearers(self) -> bool:
        return self._last_wearer is not None

    @property
    def peak(self) -> float:
        return self._envelopes[self.channel].peak

    @property
    def last_loud(self) -> int:
        return self._envelopes[self.channel].last_loud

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
        return max(hop.speech for hop in self.hops)

    @property
    def voice_start(self) -> int:
        return next(hop.end for hop in self.hops if hop.powers[self.channel] >= self.peak * FADED) - HOP

    @property
    def voice_end(self) -> int:
        return self.last_loud if self.quiet >= samples_in(64) else self.last_speech
