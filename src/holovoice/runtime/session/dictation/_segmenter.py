"""Cut long speech at its pauses, into windows that Whisper can take."""

from typing import NamedTuple

import numpy as np

from holovoice._arrays import samples_in
from holovoice.audio._front_end import HOP, Hop
from holovoice.runtime.session.turns._utterance import CLEAR, PRE_ROLL, Utterance

LONG_PAUSE = samples_in(1200)
LONGEST_SEGMENT = samples_in(15_000)  # in a longer one, Whisper may skip a sentence that is like the one before
_PAUSE_HOPS = samples_in(300) // HOP


class SpeechSegment(NamedTuple):
    speech: Utterance
    stop: int


class SpeechSegmenter:
    """A window with no clear speech in it is dropped."""

    def __init__(self, not_before: int = 0) -> None:
        self._held: list[Hop] = []  # from the first hop of speech
        self._done = self.last_speech = not_before

    def __len__(self) -> int:
        return len(self._held) * HOP

    def add(self, hop: Hop, *, is_speech: bool, may_end: bool = True) -> SpeechSegment | None:
        if is_speech:
            self.last_speech = hop.end
        elif not self._held:
            return None
        self._held.append(hop)
        if hop.end - self.last_speech >= LONG_PAUSE and may_end:
            return self._take(len(self._held), self.last_speech + PRE_ROLL)
        if len(self) >= LONGEST_SEGMENT:
            cut = _best_pause(self._held)
            return self._take(cut, self._held[cut - 1].end)
        return None

    def so_far(self, before: int) -> SpeechSegment | None:
        if not (hops := [hop for hop in self._held if hop.end <= before]):
            return None
        speech = Utterance(hops[0].end, hops, self._done)
        return SpeechSegment(speech, min(before, speech.last_speech + PRE_ROLL)) if speech.clearest >= CLEAR else None

    def leave_out(self, samples: range) -> SpeechSegment | None:
        """Return what came before these, which are the latest."""
        window = self.so_far(samples.start)
        self._held, self._done = [], samples.stop
        return window

    def _take(self, count: int, stop: int) -> SpeechSegment | None:
        speech, self._held = Utterance(self._held[0].end, self._held[:count], self._done), self._held[count:]
        self._done, self.last_speech = stop, max(self.last_speech, stop)
        return SpeechSegment(speech, stop) if speech.clearest >= CLEAR and stop > speech.start else None


def _best_pause(hops: list[Hop]) -> int:
    """The middle of the quietest 300 ms in the later half."""
    loudness = np.log([hop.powers[hop.channel] + 1e-12 for hop in hops]) + 4 * np.array([hop.speech for hop in hops])
    half = len(hops) // 2
    return half + int(np.convolve(loudness[half:], np.ones(_PAUSE_HOPS), "valid").argmin()) + _PAUSE_HOPS // 2
