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
from holovoice.runtime._conversation import Helpers
from holovoice.runtime._desk import Desk, Priority
from holovoice.runtime._handlers import Handlers
from holovoice.runtime._job_requests import Recognize, Transcribe
from holovoice.runtime._jobs import Capabilities, Setup, prepare
from holovoice.runtime._load import Load
from holovoice.runtime._recording import check_sinks, open_recorder
from holovoice.runtime._replies import Synthesis
from holovoice.runtime._session import Shared
from holovoice.runtime._settings import Settings
from holovoice.runtime._tape import check_folder
from holovoice.runtime._tracer import Tracing
from holovoice.runtime._watch import watch
from holovoice.sync._orders import Grant, Submit
from holovoice.sync._priority import keep_pace
from holovoice.sync._scheduler import Output, Slice
from holovoice.sync._worker import Worker
from holovoice.trace._events import SERVER_TRACK, now_us, point
from holovoice.trace._recorder import Recorder
from holovoice.tts._clauses import clauses

if TYPE_CHECKING:
    from holovoice.runtime._chat_endpoint import ChatEndpoint

PREPARED_REPLIES = 100
CROWD = 4  # sessions, from which each is served at less cost
LOAD_EVERY_S = 0.1

log = logging.getLogger(__name__)


class Engine:
    model: str
    shared: Shared
    tracing: Tracing

    def __init__(self, settings: Settings, handlers: Handlers) -> None:
        self.settings, self.handlers = settings, handlers
        self.worker = Worker("holovoice.runtime._worker_main", self._route, self._note_slice)
        self.recorder: Recorder | None = None
        self._receivers: dict[int, Callable[[Output], None]] = {}
        self._pacers: list[object] = []
        self.load, self.sessions = Load(), 0
        self._has_company = asyncio.Event()
        self.on_reload: set[Callable[[Vocabulary], None]] = set()
        self.chat: ChatEndpoint | None = None
        if settings.chat_url:
            from holovoice.runtime import _chat_endpoint  # it brings an HTTP client, which is slow to import

            self.chat = _chat_endpoint.ChatEndpoint(settings)

    @property
    def capabilities(self) -> Capabilities:
        capabilities: Capabilities = self.worker.capabilities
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
                self.tracing.record(point("overload", "session", now_us(), SERVER_TRACK, 1, fields))
            if self.sessions < 2 and not self.load.step:
                self._has_company.clear()

    async def start(self, vocabulary: Vocabulary) -> None:
        await self.worker.spawn()
        setup = await _in_background(lambda: prepare(self.settings, vocabulary))
        await self.worker.start(setup)
        self.model = self.settings.model or setup.model
        self.recorder = open_recorder(self.settings.with_values(model=self.model), vocabulary, self.provider)
        self.tracing = Tracing(self.recorder.record, self.settings.trace_words)
        helpers = Helpers(self.handlers.by_intent, bool(self.handlers.unmatched), bool(self.chat))
        rate = self.capabilities.reply_rate
        self.shared = Shared(vocabulary, rate, helpers, manner=setup.manner, hearing=setup.hearing)
        self._prepare_replies()

    def reload(self, vocabulary: Vocabulary) -> None:
        self.shared = replace(self.shared, vocabulary=vocabulary)
        self._prepare_replies()
        for tell in list(self.on_reload):
            tell(vocabulary)

    def _prepare_replies(self) -> None:
        desk = Desk()
        replies = self.shared.vocabulary.likely_replies(PREPARED_REPLIES)
        for clause in list(dict.fromkeys(each for reply in replies for each in clauses(reply)))[:PREPARED_REPLIES]:
            Synthesis(clause, desk, self.shared.speech, Priority.PREPARATION)
        self.dispatch(desk, desk.deliver)

    def dispatch(self, desk: Desk, receiver: Callable[[Output], None]) -> None:
        for order in desk.take_orders():
            if isinstance(order, Submit):
                self._receivers[order.job] = receiver
                if isinstance(order.request, Recognize | Transcribe) and not order.claim.is_chore:
                    self.load.add(
                        order.job, order.claim.owner, desk.rank if isinstance(order.request, Recognize) else None
                    )
            else:
                self.load.discard(order.job)
                self._receivers.pop(order.job, None)
            self.worker.send(order)

    def grant(self, session: object, grant: Grant) -> None:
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
                self.worker.send(Grant(None))

    def _count(self, change: int) -> None:
        self.sessions += change
        self.tracing.timeline.is_crowded = self.is_crowded

    def _note_slice(self, ran: Slice) -> None:
        self.tracing.note_slice(ran)

    def _route(self, output: Output) -> None:
        self.load.discard(output.job)
        (self._receivers.pop(output.job) if output.is_final else self._receivers[output.job])(output)


@asynccontextmanager
async def running_engine(settings: Settings, vocabulary: Vocabulary, handlers: Handlers) -> AsyncIterator[Engine]:
    check_sinks(settings)
    if settings.record:
        check_folder(Path(settings.record).expanduser())
    keep_pace()
    engine = Engine(settings, handlers)
    duties = []
    try:
        await engine.start(vocabulary)
        duties.append(asyncio.create_task(engine.follow_load()))
        if settings.watch:
            duties.append(asyncio.create_task(watch(vocabulary, engine.reload)))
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


async def _in_background(work: Callable[[], Setup]) -> Setup:
    """Unlike `asyncio.to_thread`, this lets Ctrl-C end the process in the middle of a download."""
    result: Future[Setup] = Future()
    result.set_running_or_notify_cancel()

    def run() -> None:
        try:
            result.set_result(work())
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(result)
