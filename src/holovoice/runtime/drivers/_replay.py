"""Drive a session on a virtual clock, as fast as its jobs can run in this process."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count

import msgspec
import numpy as np

from holovoice._arrays import Floats
from holovoice._errors import HoloVoiceError
from holovoice.audio.io._files import AudioFile
from holovoice.commands._vocabulary import Vocabulary
from holovoice.runtime._audio_setup import AudioSetup
from holovoice.runtime.engine._handlers import HandlerRunner
from holovoice.runtime.inference._job_runner import JobRunner
from holovoice.runtime.inference._requests import Request, Speak
from holovoice.runtime.inference._setup import InferenceSetup
from holovoice.runtime.messages._events import Event
from holovoice.runtime.messages._listening import Listen
from holovoice.runtime.messages._overload import Shedding
from holovoice.runtime.messages._requests import Aimed, AskHelp, ChangeScene, ChangeVocabulary, Dictate
from holovoice.runtime.recording._format import Cut, Heard, Played, Reloaded, Typed
from holovoice.runtime.recording._reader import RecordingReader
from holovoice.runtime.session._config import SessionConfig
from holovoice.runtime.session._session import Session
from holovoice.runtime.session.dialogue._manager import Responders
from holovoice.runtime.session.queues._calls import ChatCall
from holovoice.sync.clock._frame_clock import DEFAULT_FRAME_RATE
from holovoice.sync.scheduler._job import JobOutput, iter_parts, run_job
from holovoice.sync.worker._messages import SubmitJob

TRAILING_SILENCE_S = 0.25  # at least: the VAD may notice a last short word only after it


class Replay:
    def __init__(self, setup: InferenceSetup, vocabulary: Vocabulary, handlers: HandlerRunner) -> None:
        self._models, self._handlers = JobRunner(setup), handlers
        rate = self._models.capabilities().reply_rate
        self.session_config = SessionConfig(
            vocabulary,
            rate,
            Responders(handlers.by_intent),
            endpointing=setup.endpointing,
            audio_setup=setup.audio_setup,
        )

    def file(self, path: str | os.PathLike[str]) -> Iterator[Event]:
        with AudioFile(path) as audio:
            self.session_config.audio_setup.check(audio.channels, f"{path}: ")
            yield from self.stream(audio.blocks(), audio.rate, audio.channels)

    def stream(self, blocks: Iterable[Floats], rate: int, channels: int) -> Iterator[Event]:
        """The audio through a fresh session, and then silence until all is said. The talk button is down."""
        audio_setup = self.session_config.audio_setup
        session, pending = self._session(audio_setup, Listen(talking=True), rate, channels), dict[int, Request]()
        unread, blocks = np.zeros((0, channels), np.float32), iter(blocks)
        index = silence = 0
        for frame in count(1):
            size = int(frame * rate / DEFAULT_FRAME_RATE) - index
            while len(unread) < size:
                if (block := next(blocks, None)) is None:
                    block = np.zeros((size - len(unread), channels), np.float32)
                    silence += len(block)
                unread = np.concatenate([unread, block])
            session.hear(unread[:size], index, round(index * 1e6 / rate))
            unread, index = unread[size:], index + size
            yield from self.advance(session, pending, frame, index / rate)
            if silence > TRAILING_SILENCE_S * rate and not session.needs_ticks:
                return

    def recording(self, tape: RecordingReader, audio_setup: AudioSetup) -> Iterator[Event]:
        """Give a fresh session what a recorded one was given, in the same order."""
        session, pending = self._session(audio_setup, Listen(), tape.rate, tape.channels), dict[int, Request]()
        heard_s = 0.0
        for entry, samples in tape.entries():
            match entry:
                case Heard():
                    session.hear(samples, entry.index, entry.time_us)
                    heard_s += entry.count / tape.rate
                case Played() | Cut():
                    session.own_voice.apply(entry, samples[:, 0])
                case Listen():
                    session.listen(entry)
                case Typed():
                    session.read(entry.text)
                case Aimed():
                    session.aim(entry)
                case ChangeVocabulary():
                    session.change_vocabulary(entry)
                case ChangeScene():
                    session.change_scene(entry, heard_s)
                case Dictate():
                    session.dictate(entry)
                case Shedding():
                    session.shed(entry)
                case AskHelp():
                    session.list_examples()
                case Reloaded():
                    session.reload(Vocabulary(replace(self.session_config.vocabulary.source, text=entry.text)))
            yield from self.advance(session, pending, int(heard_s * DEFAULT_FRAME_RATE), heard_s)
        for frame in count(int(heard_s * DEFAULT_FRAME_RATE) + 1):
            if session.replies.is_idle and not session.has_events:
                return
            yield from self.advance(session, pending, frame, frame / DEFAULT_FRAME_RATE)

    def advance(self, session: Session, pending: dict[int, Request], frame: int, now_s: float) -> Iterator[Event]:
        self._work(session, pending)
        yield from session.tick(frame, now_s)
        for ticket, call in session.calls.take().items():
            if call and not isinstance(call, ChatCall):
                session.calls.deliver(ticket, self._handlers.start(call).result())

    def _session(self, audio_setup: AudioSetup, change: Listen, rate: int, channels: int) -> Session:
        """The replies that are made here were never played into the recording."""
        audio_setup = msgspec.structs.replace(
            audio_setup, listening=change.applied_to(audio_setup.listening), cancels_echo=False
        )
        responders = Responders(self._handlers.by_intent, bool(self._handlers.unmatched))
        return Session(
            "replay", replace(self.session_config, audio_setup=audio_setup, responders=responders), rate, channels
        )

    def _work(self, session: Session, pending: dict[int, Request]) -> None:
        """Recognition runs only once a decision needs it, so speculation that is cancelled costs nothing."""
        while True:
            for order in session.desk.take_orders():
                if isinstance(order, SubmitJob):
                    assert isinstance(order.request, Request)
                    pending[order.job] = order.request
                else:
                    pending.pop(order.job, None)
            job = session.awaited_job or next((job for job in pending if isinstance(pending[job], Speak)), None)
            if job is None:
                return
            request = pending.pop(job)
            if isinstance(request, Speak):
                session.desk.deliver(JobOutput(job, b"".join(iter_parts(self._models.start(request))), is_final=False))
                session.desk.deliver(JobOutput(job))
            else:
                session.desk.deliver(self._output(job, request))

    def _output(self, job: int, request: Request) -> JobOutput:
        try:
            return JobOutput(job, run_job(self._models.start(request)))
        except HoloVoiceError as error:
            return JobOutput(job, error=error)
