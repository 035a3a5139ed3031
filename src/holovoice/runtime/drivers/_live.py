"""Drive a session in real time, on an event loop, with the worker doing its jobs."""

import asyncio
import logging
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from holovoice._arrays import Floats
from holovoice._errors import HoloVoiceError
from holovoice.commands._vocabulary import Vocabulary
from holovoice.runtime._audio_setup import AudioSetup
from holovoice.runtime.drivers._ticker import SessionTicker
from holovoice.runtime.engine._engine import Engine
from holovoice.runtime.messages._calls import HandlerOutcome
from holovoice.runtime.messages._events import Error, Event
from holovoice.runtime.messages._priority_class import DEFAULT_CLASS, PriorityClass
from holovoice.runtime.recording._format import SessionRecorder
from holovoice.runtime.recording._writer import RecordingWriter
from holovoice.runtime.session._session import Session
from holovoice.runtime.session.queues._calls import ChatCall
from holovoice.runtime.tracing._tracer import SessionTracer
from holovoice.sync.clock._frame_budget import FrameBudget
from holovoice.sync.clock._frame_clock import TICK_LEAD_NS, FrameClock
from holovoice.sync.clock._stream_clock import StreamClock
from holovoice.sync.scheduler._job import JobOutput
from holovoice.sync.worker._messages import GrantBudget
from holovoice.trace._clock import now_us
from holovoice.trace.critical_path._timeline import PacketTimes
from holovoice.trace.critical_path._utterance import FrameGrid

PIECE_S = 0.125  # of audio analysed before other sessions and ticks get a turn

log = logging.getLogger(__name__)


class LiveSession:
    def __init__(
        self,
        engine: Engine,
        rate: int,
        channels: int,
        on_events: Callable[[list[Event]], None],
        *,
        frame_rate: float | None = None,
        local_renderer: bool = False,
        label: str = "",
        is_remote: bool = False,
        audio_setup: AudioSetup | None = None,
        priority_class: PriorityClass = DEFAULT_CLASS,
    ) -> None:
        """A remote session's audio has times of another clock, and its driver tells the tracer what it sent."""
        name, shared = (
            secrets.token_hex(8),
            replace(engine.session_config, audio_setup=audio_setup or engine.session_config.audio_setup),
        )
        shared.audio_setup.check(channels)
        self.journal = (
            RecordingWriter(engine.settings, name, shared, rate, channels)
            if engine.settings.record
            else SessionRecorder()
        )
        self.tracer = SessionTracer(engine.tracing, name, label, is_remote=is_remote)
        self.session = Session(name, shared, rate, channels, self.tracer, self.journal)
        self._is_remote, self.priority_class, self._age = is_remote, priority_class, StreamClock()
        self.clock = FrameClock(time.perf_counter_ns(), frame_rate)
        self._engine, self._on_events = engine, on_events
        most_ns = round(engine.settings.frame_budget * 1e6) if engine.settings.frame_budget else None
        self._budget = FrameBudget(most_ns) if local_renderer or most_ns else None
        self._progress = asyncio.Event()
        self._is_open = True
        self._loop = asyncio.get_running_loop()
        self._pacer = SessionTicker(self.clock, self._tick)
        self._chats: dict[int, asyncio.Task[None]] = {}  # by ticket
        self._expiry: tuple[float, asyncio.TimerHandle] | None = None
        engine.on_reload.add(self._reload)
        engine.join()
        self._dispatch()

    @property
    def next_frame(self) -> int:
        return self.clock.next_frame(time.perf_counter_ns())

    @property
    def is_answering(self) -> bool:
        return self.session.is_answering or bool(self._chats)

    def close(self) -> None:
        self._is_open = False
        self._pacer.stop()
        self._engine.on_reload.discard(self._reload)
        for task in self._chats.values():
            task.cancel()
        self.session.close()
        self._dispatch()
        self._engine.leave(self)
        self.tracer.settle(is_speaking=False, is_closing=True)
        self.journal.close()

    async def hear(self, samples: Floats, index: int, time_us: int) -> None:
        """This waits while recognition is behind, which is the back-pressure on a source that is too fast."""
        for _ in self.pieces(samples, index, time_us, now_us()):
            await asyncio.sleep(0)
            await self.catch_up()

    def pieces(
        self, samples: Floats, index: int, time_us: int, arrived_us: int, round_trip_us: int = 0
    ) -> Iterator[None]:
        """Hear it, and yield after each piece. Go on only once the session is not behind."""
        rate = self.session.rate
        size, end_us = int(PIECE_S * rate), time_us + round(len(samples) * 1e6 / rate)
        packet = self.tracer.packet(end_us, arrived_us, round_trip_us)
        self._age.note((index + len(samples)) * 1e6 / rate, end_us, arrived_us)
        for first in range(0, len(samples), size):
            with self.step(packet) as session:
                session.hear(samples[first : first + size], index + first, time_us + round(first * 1e6 / rate))
            yield

    async def catch_up(self) -> None:
        while self.session.is_behind:
            self._progress.clear()
            await self._progress.wait()

    def note_frame(self, frame: int, time_us: int, work_us: int | None, arrived_us: int, round_trip_us: int) -> None:
        self.clock.report(frame, time_us, arrived_us * 1000, round_trip_us * 1000)
        self.tracer.note_frame(frame, time_us)
        if self._budget:
            self._budget.report(frame, time_us * 1000, work_us and work_us * 1000, self.clock.period_ns)

    @contextmanager
    def step(self, packet: PacketTimes | None = None, output_of: int = 0) -> Iterator[Session]:
        """Surround a call into the session, so that it is traced and its jobs are started."""
        self.tracer.begin_step(packet, output_of)
        self.session.desk.priority_class = self.tracer.priority_class = self.priority_class
        self.tracer.load_step = self._engine.load.step
        self.session.shed(self._engine.load.shedding(self.priority_class))
        self.session.restraint.stale_before_us = self._age.now_us(now_us() - round(self._engine.settings.max_age * 1e6))
        yield self.session
        self.tracer.end_step()
        self._dispatch()
        if self.session.has_answer:  # held for the tick, it could only reach the same frame later, or miss it
            self._loop.call_soon(self._tick, time.perf_counter_ns(), True)

    def _dispatch(self) -> None:
        """Start the session's new jobs now, since waiting for a tick would cost up to a frame."""
        self._engine.dispatch(self.session.desk, self._receive)
        if self._is_open:
            self._pace()
        deadline_s = self.session.deadline_s if self._is_open else None
        if deadline_s != (self._expiry and self._expiry[0]):
            if self._expiry:
                self._expiry[1].cancel()
            wait_s = (deadline_s or 0) - time.perf_counter()
            self._expiry = None if deadline_s is None else (deadline_s, self._loop.call_later(wait_s, self._expire))

    def _pace(self) -> None:
        session, is_sparse = self.session, self._engine.is_crowded and not self._budget
        is_wanted = bool(self._budget) or session.needs_ticks or self.tracer.has_open_utterances
        self._pacer.every_frame(is_wanted and not is_sparse)
        if is_wanted and is_sparse:
            self._pacer.once(is_pressing=session.has_events or bool(session.calls))

    def _expire(self) -> None:
        self._expiry = None
        with self.step() as session:
            session.expire(time.perf_counter())

    def _reload(self, vocabulary: Vocabulary) -> None:
        with self.step() as session:
            session.reload(vocabulary)

    def _receive(self, output: JobOutput) -> None:
        with self.step(output_of=output.job) as session:
            session.desk.deliver(output)
        self._progress.set()

    def _tick(self, due_ns: int, is_early: bool = False) -> None:
        """An early tick releases an answer between two frames, and grants nothing."""
        if not self._is_open or (is_early and not self.session.has_answer):
            return
        self.tracer.begin_tick(due_ns // 1000)
        budget_us = None if is_early else self._grant(due_ns) // 1000
        now_ns = time.perf_counter_ns()
        frame_ns = TICK_LEAD_NS + (self.clock.next_tick_ns(now_ns - TICK_LEAD_NS) if is_early else due_ns)
        grid = FrameGrid(self.clock.next_frame(now_ns), frame_ns // 1000, self.clock.period_ns / 1000)
        if events := self.session.tick(grid.frame, now_ns / 1e9):
            self._on_events(events)
        self.tracer.end_tick(events, grid, budget_us)
        self._dispatch()
        for event in () if self._is_remote else events:
            self.tracer.sent(event)
        self._make_calls()
        if self.tracer.has_open_utterances:
            self._loop.call_soon(self._settle)  # after the socket's writer has had its turn

    def _settle(self) -> None:
        self.tracer.settle(is_speaking=not self.session.replies.is_idle)

    def _grant(self, due_ns: int) -> int:
        """The renderer works at the start of its frame, so the budget is the end."""
        period_ns = round(self.clock.tick_period_ns)
        if not self._budget:
            return period_ns
        budget_ns = self._budget.allowed_ns(period_ns)
        self._engine.grant(self, GrantBudget(budget_ns, due_ns + TICK_LEAD_NS + period_ns - budget_ns))
        return budget_ns

    def _make_calls(self) -> None:
        for ticket, call in self.session.calls.take().items():
            if isinstance(call, ChatCall):
                self._chats[ticket] = asyncio.create_task(self._chat(ticket, call))
            elif call:
                asyncio.wrap_future(self._engine.handlers.start(call)).add_done_callback(partial(self._answer, ticket))
            elif chat := self._chats.pop(ticket, None):
                chat.cancel()

    def _answer(self, ticket: int, outcome: asyncio.Future[HandlerOutcome]) -> None:
        self._deliver(ticket, outcome.result())

    async def _chat(self, ticket: int, call: ChatCall) -> None:
        assert self._engine.chat
        try:
            await self._engine.chat.stream(call, partial(self._deliver, ticket, is_final=False))
            self._deliver(ticket, None)
        except HoloVoiceError as error:
            log.warning("The chat endpoint failed: %s", error)
            self._deliver(ticket, Error("chat_failed", f"the chat endpoint failed: {error}"))
        self._chats.pop(ticket, None)

    def _deliver(self, ticket: int, outcome: object, *, is_final: bool = True) -> None:
        if self._is_open:
            with self.step() as session:
                session.calls.deliver(ticket, outcome, is_final=is_final)
