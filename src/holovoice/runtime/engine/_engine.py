"""The worker, and what the live sessions that use it share."""

import asyncio
import logging
import threading
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from holovoice.commands._vocabulary import Vocabulary
from holovoice.runtime._settings import Settings
from holovoice.runtime.engine._handlers import HandlerRunner
from holovoice.runtime.engine._load import LoadMonitor
from holovoice.runtime.engine._vocabulary_watch import watch_vocabulary
from holovoice.runtime.inference._job_runner import WorkerCapabilities
from holovoice.runtime.inference._requests import Recognize, Transcribe
from holovoice.runtime.inference._setup import InferenceSetup, prepare_inference
from holovoice.runtime.recording._writer import check_folder
from holovoice.runtime.session._config import SessionConfig
from holovoice.runtime.session.dialogue._manager import Responders
from holovoice.runtime.session.queues._jobs import JobKind, JobQueue
from holovoice.runtime.session.queues._synthesis import ClauseSynthesis
from holovoice.runtime.tracing._engine_tracing import EngineTracing
from holovoice.runtime.tracing._sinks import check_sinks, open_recorder
from holovoice.sync._os_priority import disable_power_throttling
from holovoice.sync.scheduler._job import JobOutput, SliceTiming
from holovoice.sync.worker._messages import GrantBudget, SubmitJob
from holovoice.sync.worker._process import WorkerProcess
from holovoice.trace._clock import now_us
from holovoice.trace._events import SERVER_TRACK, instant_event
from holovoice.trace.sinks._recorder import TraceRecorder
from holovoice.tts._clauses import clauses

if TYPE_CHECKING:
    from holovoice.runtime.engine._chat_endpoint import ChatEndpoint

PREPARED_REPLIES = 100
CROWD = 4  # sessions, from which each is served at less cost
LOAD_EVERY_S = 0.1

log = logging.getLogger(__name__)


class Engine:
    model: str
    session_config: SessionConfig
    tracing: EngineTracing

    def __init__(self, settings: Settings, handlers: HandlerRunner) -> None:
        self.settings, self.handlers = settings, handlers
        self.worker = WorkerProcess("holovoice.runtime.inference._worker_main", self._route, self._note_slice)
        self.recorder: TraceRecorder | None = None
        self._receivers: dict[int, Callable[[JobOutput], None]] = {}
        self._pacers: list[object] = []
        self.load, self.sessions = LoadMonitor(), 0
        self._has_company = asyncio.Event()
        self.on_reload: set[Callable[[Vocabulary], None]] = set()
        self.chat: ChatEndpoint | None = None
        if settings.chat_url:
            from holovoice.runtime.engine import _chat_endpoint  # it brings an HTTP client, which is slow to import

            self.chat = _chat_endpoint.ChatEndpoint(settings)

    @property
    def capabilities(self) -> WorkerCapabilities:
        capabilities: WorkerCapabilities = self.worker.capabilities
        return capabilities

    @property
    def provider(self) -> str:
        return self.capabilities.providers["encoder"]

    @property
    def is_crowded(self) -> bool:
        return self.sessions >= CROWD

    async def follow_load(self) -> None:
        while await self._has_company.wait():
            await asyncio.sleep(LOAD_EVERY_S)
            if self.load.update(time.perf_counter()):
                step = self.load.step
                log.warning("Overload step %d: %s", step, step.name.lower().replace("_", " "))
                fields = {"step": int(step), "meaning": step.name.lower()}
                self.tracing.record(instant_event("overload", "session", now_us(), SERVER_TRACK, 1, fields))
            if self.sessions < 2 and not self.load.step:
                self._has_company.clear()

    async def start(self, vocabulary: Vocabulary) -> None:
        await self.worker.spawn()
        setup = await _in_background(lambda: prepare_inference(self.settings, vocabulary))
        await self.worker.start(setup)
        self.model = self.settings.model or setup.model
        self.recorder = open_recorder(self.settings.with_values(model=self.model), vocabulary, self.provider)
        self.tracing = EngineTracing(self.recorder.record, self.settings.trace_words)
        responders = Responders(self.handlers.by_intent, bool(self.handlers.unmatched), bool(self.chat))
        rate = self.capabilities.reply_rate
        self.session_config = SessionConfig(
            vocabulary, rate, responders, endpointing=setup.endpointing, audio_setup=setup.audio_setup
        )
        self._prepare_replies()

    def reload(self, vocabulary: Vocabulary) -> None:
        self.session_config = replace(self.session_config, vocabulary=vocabulary)
        self._prepare_replies()
        for tell in list(self.on_reload):
            tell(vocabulary)

    def _prepare_replies(self) -> None:
        desk = JobQueue()
        replies = self.session_config.vocabulary.likely_replies(PREPARED_REPLIES)
        for clause in list(dict.fromkeys(each for reply in replies for each in clauses(reply)))[:PREPARED_REPLIES]:
            ClauseSynthesis(clause, desk, self.session_config.speech, JobKind.PREPARATION)
        self.dispatch(desk, desk.deliver)

    def dispatch(self, desk: JobQueue, receiver: Callable[[JobOutput], None]) -> None:
        for order in desk.take_orders():
            if isinstance(order, SubmitJob):
                self._receivers[order.job] = receiver
                if isinstance(order.request, Recognize | Transcribe) and not order.deadline_policy.is_background:
                    self.load.add(
                        order.job,
                        order.deadline_policy.owner,
                        desk.priority_class if isinstance(order.request, Recognize) else None,
                    )
            else:
                self.load.discard(order.job)
                self._receivers.pop(order.job, None)
            self.worker.send(order)

    def grant(self, session: object, grant: GrantBudget) -> None:
        """The cores are shared, so only one session's ticks grant: the first that has a budget."""
        if session not in self._pacers:
            self._pacers.append(session)
        if session is self._pacers[0]:
            self.worker.send(grant)

    def join(self) -> None:
        self._count(1)
        self._has_company.set()

    def leave(self, session: object) -> None:
        self._count(-1)
        if session in self._pacers:
            self._pacers.remove(session)
            if not self._pacers:
                self.worker.send(GrantBudget(None))

    def _count(self, change: int) -> None:
        self.sessions += change
        self.tracing.timeline.is_crowded = self.is_crowded

    def _note_slice(self, ran: SliceTiming) -> None:
        self.tracing.note_slice(ran)

    def _route(self, output: JobOutput) -> None:
        self.load.discard(output.job)
        (self._receivers.pop(output.job) if output.is_final else self._receivers[output.job])(output)


@asynccontextmanager
async def running_engine(settings: Settings, vocabulary: Vocabulary, handlers: HandlerRunner) -> AsyncIterator[Engine]:
    check_sinks(settings)
    if settings.record:
        check_folder(Path(settings.record).expanduser())
    disable_power_throttling()
    engine = Engine(settings, handlers)
    duties = []
    try:
        await engine.start(vocabulary)
        duties.append(asyncio.create_task(engine.follow_load()))
        if settings.watch:
            duties.append(asyncio.create_task(watch_vocabulary(vocabulary, engine.reload)))
        yield engine
    finally:
        for duty in duties:
            duty.cancel()
        try:
            if engine.chat:
                await engine.chat.close()
            await engine.worker.stop()
        finally:
            if engine.recorder:
                engine.recorder.close()


async def _in_background(work: Callable[[], InferenceSetup]) -> InferenceSetup:
    """Unlike `asyncio.to_thread`, this lets Ctrl-C end the process in the middle of a download."""
    result: Future[InferenceSetup] = Future()
    result.set_running_or_notify_cancel()

    def run() -> None:
        try:
            result.set_result(work())
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(result)
