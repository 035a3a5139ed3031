"""The bridge as an ASGI application, for a host that brings its own HTTP server."""

import asyncio
from collections.abc import Awaitable, Callable, MutableMapping
from typing import Any

from holovoice.holo_bridge._address import PATH
from holovoice.holo_bridge._protocol import LIMITS
from holovoice.holo_bridge._token_bucket import TokenBucket
from holovoice.holo_bridge.pairing._authenticator import PeerInfo
from holovoice.holo_bridge.server._connection_manager import ConnectionManager
from holovoice.holo_bridge.server._http import HttpRoutes
from holovoice.holo_bridge.transport._interface import POLICY_VIOLATION, ReceivedMessage, TransportClosed
from holovoice.trace._clock import now_us

MAX_WAITING = 32

AsgiMessage = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[AsgiMessage]]
Send = Callable[[AsgiMessage], Awaitable[None]]


async def handle_request(
    manager: ConnectionManager, routes: HttpRoutes, scope: AsgiMessage, receive: Receive, send: Send
) -> None:
    def header(name: bytes) -> list[str]:
        return [value.decode("ascii", "surrogateescape") for each, value in scope["headers"] if each == name]

    peer = (scope.get("client") or ("unknown",))[0]
    (_, port) = scope.get("server") or ("", 0)
    caller = PeerInfo(peer, port, header(b"origin"), header(b"host"), scope.get("scheme") in ("https", "wss"))
    path = scope["path"].removeprefix(scope.get("root_path", "").rstrip("/")) or "/"
    if scope["type"] == "http":
        page = await routes.answer(caller, "/v1/" if path == PATH else path, "".join(header(b"authorization")))
        assert page
        headers = [(name.lower().encode(), value.encode()) for name, value in page.headers.items()]
        await send({"type": "http.response.start", "status": int(page.status), "headers": headers})
        await send({"type": "http.response.body", "body": page.body})
    elif (await receive())["type"] == "websocket.connect":
        if path != PATH:
            await send({"type": "websocket.close", "code": POLICY_VIOLATION})
            return
        await send({"type": "websocket.accept"})
        transport = _AsgiTransport(caller, send)
        reader = asyncio.create_task(transport.read(receive))
        try:
            await manager.admit(transport)
            await transport.finish(1000)
        finally:
            reader.cancel()


class _AsgiTransport:
    """A `MessageTransport` over a WebSocket that an ASGI host serves."""

    round_trip_us = 0  # the host answers pings, and sends its own

    def __init__(self, caller: PeerInfo, send: Send) -> None:
        self.caller = caller
        self._send = send
        self._waiting: asyncio.Queue[ReceivedMessage | None] = asyncio.Queue(MAX_WAITING)
        self._next: ReceivedMessage | None = None
        self._is_open = True

    async def read(self, receive: Receive) -> None:
        rate_limit = TokenBucket(LIMITS.messages_per_second, LIMITS.messages_per_second)
        try:
            while (message := await receive())["type"] == "websocket.receive":
                data = message["bytes"] if message.get("text") is None else message["text"]
                await self._waiting.put(ReceivedMessage(data, now_us()))
                if wait_s := rate_limit.spend(now_us() / 1e6, 1):
                    await asyncio.sleep(wait_s)
            await self._waiting.put(None)  # behind its last messages
        except Exception:
            self.abort()
            raise

    async def ready(self) -> None:
        if self._is_open and not self._next:
            self._next = await self._waiting.get()
        if not (self._is_open and self._next):
            self._is_open = False
            raise TransportClosed

    async def take(self, most: int) -> list[ReceivedMessage]:
        await self.ready()
        taken = [self._next, *(self._waiting.get_nowait() for _ in range(min(most - 1, self._waiting.qsize())))]
        self._next = None
        self._is_open = None not in taken
        return [each for each in taken if each]

    def rest(self, seconds: float) -> None:
        """The host has read the socket already, so nothing would be saved."""

    async def put(self, data: str | bytes) -> None:
        if not self._is_open:
            raise TransportClosed
        await self._send({"type": "websocket.send", "text" if isinstance(data, str) else "bytes": data})

    async def probe(self) -> None:
        if not self._is_open:
            raise TransportClosed

    async def finish(self, code: int, reason: str = "") -> None:
        if self._is_open:
            self.abort()
            await self._send({"type": "websocket.close", "code": code, "reason": reason})

    def abort(self) -> None:
        self._is_open = False
        if not self._waiting.full():
            self._waiting.put_nowait(None)
