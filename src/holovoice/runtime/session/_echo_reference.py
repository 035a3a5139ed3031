"""Tell the echo canceller of the reply audio that has left for the loudspeaker."""

import numpy as np

from holovoice._arrays import SAMPLE_RATE, Floats, from_pcm
from holovoice.audio._front_end import FrontEnd
from holovoice.audio.dsp._resampler import Resampler
from holovoice.runtime.messages._events import Event, ReplyAudio, ReplyEnd
from holovoice.runtime.recording._format import Cut, Played, SessionRecorder

MAX_WAITING = 64  # events, for a client that sends no audio

_NOTHING: Floats = np.zeros(0, np.float32)


class EchoReference:
    def __init__(self, front_end: FrontEnd, rate: int, journal: SessionRecorder) -> None:
        """With a rate of zero, replies have no echo."""
        self._front_end, self._rate, self._journal = front_end, rate, journal
        self._resampler: Resampler | None = None
        self._waiting: list[ReplyAudio | ReplyEnd] = []

    def note(self, event: Event) -> None:
        """The work is left for the next audio, so that the reply does not wait for it."""
        if self._rate and (isinstance(event, ReplyAudio) or (isinstance(event, ReplyEnd) and event.interrupted)):
            self._waiting = [*self._waiting[1 - MAX_WAITING :], event]

    def catch_up(self) -> None:
        waiting, self._waiting = self._waiting, []
        for event in waiting:
            if isinstance(event, ReplyEnd):
                self.apply(Cut(), _NOTHING)
                continue
            if not (event.index and self._resampler):
                self._resampler = Resampler(self._rate, SAMPLE_RATE, 1)
            samples = self._resampler.process(from_pcm(event.pcm)[:, None])[:, 0]
            self.apply(Played(len(samples), is_first=not event.index), samples)

    def apply(self, entry: Played | Cut, samples: Floats) -> None:
        self._journal.note(entry, samples)
        if isinstance(entry, Played):
            self._front_end.play(samples, is_first=entry.is_first)
        else:
            self._front_end.cut()
