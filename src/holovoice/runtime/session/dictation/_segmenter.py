"""Cuts long speech at its pauses, into segments that Whisper can take."""

from typing import NamedTuple

import numpy as np

from holovoice._arrays import samples_in
from holovoice.audio._front_end import HOP, Hop
from holovoice.runtime.session.turns._utterance import CLEAR_SPEECH_PROBABILITY, PRE_ROLL, Utterance

LONG_PAUSE = samples_in(1200)
LONGEST_SEGMENT = samples_in(15_000)  # in a longer one, Whisper may skip a sentence that is like the one before
_PAUSE_HOPS = samples_in(300) // HOP
_SPEECH_WEIGHT = 4  # of the VAD's probability against the log of the power, in looking for a pause


class SpeechSegment(NamedTuple):
    """A stretch of speech to transcribe, and the sample index at which its audio stops."""

    speech: Utterance
    stop: int


class SpeechSegmenter:
    """Collects hops into segments that end at a long pause, or at the best short one. Unclear speech is dropped."""

    def __init__(self, not_before: int = 0) -> None:
        self.last_speech = not_before
        self._hops: list[Hop] = []  # from the first hop of speech
        self._not_before = not_before  # audio before this belongs to an earlier segment

    def __len__(self) -> int:
        """The number of samples in the open segment."""
        return len(self._hops) * HOP

    def add(self, hop: Hop, *, is_speech: bool, may_end: bool = True) -> SpeechSegment | None:
        """Return the segment that ends at this hop, if one does."""
        if is_speech:
            self.last_speech = hop.end
        elif not self._hops:
            return None
        self._hops.append(hop)
        if hop.end - self.last_speech >= LONG_PAUSE and may_end:
            return self._take(len(self._hops), self.last_speech + PRE_ROLL)
        if len(self) >= LONGEST_SEGMENT:
            cut = _best_pause(self._hops)
            return self._take(cut, self._hops[cut - 1].end)
        return None

    def so_far(self, before: int) -> SpeechSegment | None:
        """The open segment up to this sample. It stays open."""
        hops = [hop for hop in self._hops if hop.end <= before]
        if not hops:
            return None
        speech = Utterance(hops[0].end, hops, self._not_before)
        return SpeechSegment(speech, min(before, speech.last_speech + PRE_ROLL)) if _is_clear(speech) else None

    def exclude(self, samples: range) -> SpeechSegment | None:
        """Drop these samples, which are the latest, and return the segment that came before them."""
        segment = self.so_far(samples.start)
        self._hops = []
        self._not_before = samples.stop
        return segment

    def _take(self, hop_count: int, stop: int) -> SpeechSegment | None:
        speech = Utterance(self._hops[0].end, self._hops[:hop_count], self._not_before)
        self._hops = self._hops[hop_count:]
        self._not_before = stop
        self.last_speech = max(self.last_speech, stop)
        return SpeechSegment(speech, stop) if _is_clear(speech) and stop > speech.start else None


def _is_clear(speech: Utterance) -> bool:
    return speech.peak_speech_probability >= CLEAR_SPEECH_PROBABILITY


def _best_pause(hops: list[Hop]) -> int:
    """The index of the hop in the middle of the quietest 300 ms of the later half."""
    log_powers = np.log([hop.powers[hop.channel] + 1e-12 for hop in hops])
    loudness = log_powers + _SPEECH_WEIGHT * np.array([hop.speech for hop in hops])
    half = len(hops) // 2
    return half + int(np.convolve(loudness[half:], np.ones(_PAUSE_HOPS), "valid").argmin()) + _PAUSE_HOPS // 2
