"""One client's connection, from `welcome` to its close."""

import asyncio
import logging
import time
from contextlib import closing, suppress
from socket import SO_RCVBUF, SOL_SOCKET

from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed

from holovoice.holo_bridge import _protocol as protocol
from holovoice.holo_bridge._allowance import Allowance
from holovoice.holo_bridge._protocol import LIMITS, AudioFormat, Frame, Hello, Hush, Refusal, Say, Text, Welcome
from holovoice.runtime._engine import Engine
from holovoice.runtime._events import Error, Event
from holovoice.runtime._live import LiveSession

QUIET_S = 15
RECEIVE_BUFFER = 256 * 1024  # small, so that a client's own pings do not wait behind minutes of audio

log = logging.getLogger(__name__)


class Client:
    def __init__(self, socket: ServerConnection, hello: Hello, engine: Engine) -> None:
        self._socket, self._hello, self._engine = socket, hello, engine
        self._outbox: asyncio.Queue[str | bytes] = asyncio.Queue()
        self._unread = 0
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
        )

    async def run(self) -> None:
        name, reply_audio = self._live.session.name, AudioFormat(self._engine.shared.reply_rate, 1, "s16le")
        self._enqueue(Welcome(protocol.VERSION, name, reply_audio, self._engine.provider, LIMITS))
        log.info("Session %s began, from %s", name, self._socket.remote_address[0])
        writer = asyncio.create_task(self._write())
        try:
            with closing(self._live), suppress(ConnectionClosed):
                while (data := await self._receive()) is not None:
                    while not self._messages.take(time.perf_counter()):
                        await asyncio.sleep(0.01)
                    try:
                        await self._handle(data)
                    except Refusal as refusal:
                        self._live.session.emit(Error(refusal.code, str(refusal)))
                    await asyncio.sleep(0)  # messages that are already here would otherwise starve the ticks
        finally:
            writer.cancel()
            log.info("Session %s ended, with %d samples lost", name, self._live.session.lost_samples)

    async def _receive(self) -> str | bytes | None:
        """Any message is a sign of life. None means that the client sends nothing and answers no ping."""
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(QUIET_S):
                    return await self._socket.recv()
            try:
                async with asyncio.timeout(QUIET_S):
                    pong = await self._socket.ping()
                    await asyncio.shield(pong)
            except TimeoutError:
                self._socket.transport.abort()
                return None

    async def _handle(self, data: str | bytes) -> None:
        if isinstance(data, bytes):
            audio = protocol.decode_audio(data, self._hello.audio)
            await self._live.hear(audio.samples, audio.index, audio.time_us)
            return
        message, session = protocol.decode_json(data), self._live.session
        if isinstance(message, Frame):
            round_trip_ns = self._socket.latency * 1e9
            self._live.clock.report(message.frame, round(message.time_us), time.perf_counter_ns(), round_trip_ns)
            return
        if not self._requests.take(time.perf_counter()):
            raise Refusal("rate_limited", f"more than {LIMITS.requests_per_second} requests a second; this is ignored")
        match message:
            case Say():
                session.replies.say(message.text, id=message.id, replace=bool(message.replace))
            case Hush():
                session.replies.hush()
            case Text():
                session.read(message.text)
            case Hello():
                raise Refusal("bad_message", "`hello` comes once; reconnect to change it")
        self._live.dispatch()

    def _post(self, events: list[Event]) -> None:
        for event in events:
            self._enqueue(event)

    def _enqueue(self, event: Event | Welcome) -> None:
        if self._unread > LIMITS.unread_bytes:
            return
        self._outbox.put_nowait(data := protocol.encode(event))
        self._unread += len(data)
        if self._unread > LIMITS.unread_bytes:
            log.warning("Session %s is dropped, because it does not read its events", self._live.session.name)
            self._socket.transport.abort()

    async def _write(self) -> None:
        with suppress(ConnectionClosed):
            while True:
                await self._socket.send(data := await self._outbox.get())
                self._unread -= len(data)
