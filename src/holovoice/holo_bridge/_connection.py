"""One client's connection, from `welcome` to its close."""

import asyncio
import logging
import time
from contextlib import closing, suppress
from itertools import count
from socket import SO_RCVBUF, SOL_SOCKET

from msgspec.structs import replace
from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed

from holovoice._errors import HoloVoiceError
from holovoice.holo_bridge import _protocol as protocol
from holovoice.holo_bridge._allowance import Allowance
from holovoice.holo_bridge._protocol import (
    LIMITS,
    Alive,
    Applied,
    AudioFormat,
    Clock,
    ClockRequest,
    Frame,
    Hello,
    Hush,
    Marker,
    Outgoing,
    Playing,
    Refusal,
    Request,
    Say,
    Stretch,
    Synthesize,
    Synthesized,
    Text,
    Timing,
    Welcome,
)
from holovoice.runtime._attention import Listen
from holovoice.runtime._engine import Engine
from holovoice.runtime._events import Error, Event
from holovoice.runtime._hearing import Hearing
from holovoice.runtime._journal import Passed
from holovoice.runtime._live import LiveSession
from holovoice.runtime._replies import Synthesis
from holovoice.runtime._requests import AskHelp, ChangeScene, ChangeVocabulary, Dictate
from holovoice.trace._events import now_us
from holovoice.trace._format import Summary
from holovoice.trace._stages import kind_of

QUIET_S = 15
LONGEST_BUSY_US = 500
CLOCK_REQUEST_S, FIRST_CLOCK_REQUESTS = 1.0, 8  # the first few come twenty times as often
OPEN_CLOCK_REQUESTS = 16
RECEIVE_BUFFER = 256 * 1024  # small, so that a client's own pings do not wait behind minutes of audio

log = logging.getLogger(__name__)


class Connection:
    def __init__(self, socket: ServerConnection, hello: Hello, hearing: Hearing, engine: Engine) -> None:
        self._socket, self._hello, self._engine = socket, hello, engine
        self._outbox: asyncio.Queue[tuple[Outgoing, str | bytes]] = asyncio.Queue()
        self._clock_requests: dict[int, int] = {}  # when each was sent
        self._unread = 0
        self._waiting_since: float | None = None  # for a message
        socket.transport.get_extra_info("socket").setsockopt(SOL_SOCKET, SO_RCVBUF, RECEIVE_BUFFER)
        self._messages = Allowance(LIMITS.messages_per_second, LIMITS.messages_per_second)
        self._requests = Allowance(LIMITS.requests_per_second, LIMITS.request_burst)
        self._live = LiveSession(
            engine,
            hello.audio.rate,
            hello.audio.channels,
            self._post,
            frame_rate=hello.frame_rate,
            local_renderer=bool(hello.local_renderer),
            label=hello.label or "",
            is_remote=True,
            hearing=hearing,
        )
        self._tracer = self._live.tracer
        self._tracer.on_summary = self._send_timing if hello.timings else None
        self._sample: Synthesis | None = None

    async def run(self, new_token: str | None) -> None:
        name, reply_audio = self._live.session.name, AudioFormat(self._engine.shared.reply_rate, 1, "s16le")
        providers, state = self._engine.capabilities.providers, replace(self._live.session.state, frame=0)
        provider = self._engine.provider
        self._enqueue(Welcome(protocol.VERSION, name, reply_audio, provider, LIMITS, providers, state, 0, new_token))
        log.info("Session %s began, from %s", name, self._socket.remote_address[0])
        tasks = [asyncio.create_task(each()) for each in (self._write, self._measure_clock, self._watch, self._beat)]
        busy_us = 0
        try:
            with closing(self._live), suppress(ConnectionClosed):
                while True:
                    self._waiting_since = time.perf_counter()
                    data = await self._socket.recv()
                    arrived, self._waiting_since = now_us(), None
                    while not self._messages.take(time.perf_counter()):
                        await asyncio.sleep(0.01)
                    try:
                        await self._handle(data, arrived)
                    except Refusal as refusal:
                        with self._live.step() as session:
                            session.emit(Error(refusal.code, str(refusal)))
                    if (busy_us := busy_us + now_us() - arrived) > LONGEST_BUSY_US:
                        busy_us = await asyncio.sleep(0, 0)  # messages that are here already would starve the ticks
        finally:
            for task in tasks:
                task.cancel()
            log.info("Session %s ended, with %d samples lost", name, self._live.session.lost_samples)

    async def _watch(self) -> None:
        """Drop a client that sends nothing and answers no ping. Any message is a sign of life."""
        with suppress(ConnectionClosed):
            while True:
                since = self._waiting_since
                quiet_s = 0 if since is None else time.perf_counter() - since
                if quiet_s < QUIET_S:
                    await asyncio.sleep(QUIET_S - quiet_s)
                    continue
                try:
                    async with asyncio.timeout(QUIET_S):
                        await asyncio.shield(await self._socket.ping())
                    await asyncio.sleep(QUIET_S)
                except TimeoutError:
                    if self._waiting_since == since:
                        self._socket.transport.abort()
                        return

    async def _handle(self, data: str | bytes, arrived: int) -> None:
        round_trip_us = round(self._socket.latency * 1e6)
        if isinstance(data, bytes):
            audio = protocol.decode_audio(data, self._hello.audio)
            await self._live.hear(audio.samples, audio.index, audio.time_us, arrived, round_trip_us)
            return
        match message := protocol.decode_json(data):
            case Frame(frame, time_us, work_us):
                self._live.note_frame(frame, round(time_us), _whole(work_us), arrived, round_trip_us)
                self._live.session.aim(message.aimed)
            case Clock(request, time_us, received_us):
                if (sent := self._clock_requests.pop(request, None)) is not None:
                    received_us = time_us if received_us is None else received_us
                    self._tracer.note_exchange(sent, round(received_us), round(time_us), arrived)
            case Applied(utterance, time_us, received_us, frame):
                self._tracer.note_applied(utterance, _whole(received_us), round(time_us), frame)
            case Playing(reply, time_us, received_us):
                self._tracer.note_playing(reply, _whole(received_us), round(time_us))
            case ChangeVocabulary():  # these two are slowed, never refused: a client could not go on without one
                await self._live.catch_up()
                with self._live.step() as session:
                    session.change_vocabulary(message)
            case ChangeScene():
                with self._live.step() as session:
                    session.change_scene(message, time.perf_counter())
                await self._live.catch_up()
            case _:
                await self._live.catch_up()
                self._obey(message)

    def _obey(self, request: Hello | Request) -> None:
        if not self._requests.take(time.perf_counter()):
            raise Refusal("rate_limited", f"more than {LIMITS.requests_per_second} requests a second; this is ignored")
        if isinstance(request, Hello):
            raise Refusal("bad_message", "`hello` comes once; reconnect to change it")
        if isinstance(request, Say | Hush | Marker):
            self._live.journal.note(Passed("client", request))
        with self._live.step() as session:
            match request:
                case Say():
                    cuts_in, position = bool(request.replace), request.position
                    session.say(request.text, request.id, cuts_in=cuts_in, position=position, anchor=request.anchor)
                case Hush():
                    session.hush()
                case Text():
                    session.read(request.text)
                case Listen():
                    try:
                        session.listen(request)
                    except HoloVoiceError as error:
                        session.emit(Error("bad_message", str(error)))
                case Dictate():
                    session.dictate(request)
                case AskHelp():
                    session.list_examples()
                case Marker():
                    self._tracer.note_marker(request.text, _whole(request.time_us))
                case Synthesize():
                    self._synthesize(request.text)

    def _synthesize(self, text: str) -> None:
        def send(made: Synthesis) -> None:
            if made.error:
                self._live.session.emit(Error("speech_failed", str(made.error)))
            else:
                self._enqueue(Synthesized(text, made.pcm, self._frame))

        if self._sample:
            self._sample.cancel()
        self._sample = Synthesis(text, self._live.session.desk, self._engine.shared.speech, then=send)

    def _send_timing(self, summary: Summary) -> None:
        if summary.is_timed:
            path = tuple(Stretch(each.stage, kind_of(each.stage), each.start_ms, each.end_ms) for each in summary.path)
            times = summary.command_ms, summary.applied_ms, summary.reply_ms, summary.playback_ms
            self._enqueue(Timing(summary.utterance, path, self._frame, *times))

    @property
    def _frame(self) -> int:
        return self._live.clock.next_frame(time.perf_counter_ns())

    async def _beat(self) -> None:
        while self._hello.heartbeat_ms:
            await asyncio.sleep(self._hello.heartbeat_ms / 1000)
            self._enqueue(Alive(self._frame))

    async def _measure_clock(self) -> None:
        with suppress(ConnectionClosed):
            await self._socket.ping()  # the first round trip, which the keepalive would measure only later
        for request in count(1) if self._hello.clock_sync else ():
            self._enqueue(ClockRequest(request, self._frame))
            await asyncio.sleep(CLOCK_REQUEST_S / (20 if request < FIRST_CLOCK_REQUESTS else 1))

    def _post(self, events: list[Event]) -> None:
        for event in events:
            self._enqueue(event)

    def _enqueue(self, event: Outgoing) -> None:
        if self._unread > LIMITS.unread_bytes:
            return
        self._outbox.put_nowait((event, data := protocol.encode(event)))
        self._unread += len(data)
        if self._unread > LIMITS.unread_bytes:
            log.warning("Session %s is dropped, because it does not read its events", self._live.session.name)
            self._socket.transport.abort()

    async def _write(self) -> None:
        with suppress(ConnectionClosed):
            while True:
                event, data = await self._outbox.get()
                if isinstance(event, ClockRequest):
                    self._clock_requests[event.id] = now_us()
                    self._clock_requests.pop(event.id - OPEN_CLOCK_REQUESTS, None)
                self._tracer.sent(event)
                await self._socket.send(data)
                self._unread -= len(data)


def _whole(time_us: float | None) -> int | None:
    return None if time_us is None else round(time_us)
