"""Turns the replies that a session has sent into the reference signal that its echo canceller needs."""

from collections import deque

from holovoice._arrays import SAMPLE_RATE, from_pcm
from holovoice.audio.dsp._resampler import Resampler
from holovoice.runtime.messages._events import Event, ReplyAudio, ReplyEnd
from holovoice.runtime.messages._inputs import PlaybackCut, ReplyPlayed

MAX_WAITING_EVENTS = 64  # for a client that sends no audio


class SentReplies:
    """Collects the reply audio that was sent, and resamples it only when asked, so that the reply never waits."""

    def __init__(self, reply_rate: int) -> None:
        """With a rate of zero, replies have no echo and nothing is collected."""
        self._reply_rate = reply_rate
        self._resampler: Resampler | None = None
        self._waiting: deque[ReplyAudio | ReplyEnd] = deque(maxlen=MAX_WAITING_EVENTS)

    def add(self, event: Event) -> None:
        if self._reply_rate and (isinstance(event, ReplyAudio) or (isinstance(event, ReplyEnd) and event.interrupted)):
            self._waiting.append(event)

    def take(self) -> list[ReplyPlayed | PlaybackCut]:
        """What the loudspeaker was given since the last call."""
        playback = [self._resample(each) if isinstance(each, ReplyAudio) else PlaybackCut() for each in self._waiting]
        self._waiting.clear()
        return playback

    def _resample(self, audio: ReplyAudio) -> ReplyPlayed:
        is_first = audio.index == 0
        if is_first or not self._resampler:
            self._resampler = Resampler(self._reply_rate, SAMPLE_RATE, 1)
        return ReplyPlayed(self._resampler.process(from_pcm(audio.pcm)[:, None])[:, 0], is_first)
