"""Events on their way to one client, which may not be reading."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress

from holovoice.holo_bridge._protocol import LIMITS, ServerMessage, encode
from holovoice.holo_bridge.transport._interface import MessageTransport, TransportClosed

log = logging.getLogger(__name__)


class SendQueue:
    """Sends messages to one client in order, and drops the client if too many bytes wait unread."""

    def __init__(self, transport: MessageTransport, on_sending: Callable[[ServerMessage], None]) -> None:
        self._transport = transport
        self._on_sending = on_sending
        self._waiting: asyncio.Queue[tuple[ServerMessage, str | bytes]] = asyncio.Queue()
        self.unread_bytes = 0

    def put(self, event: ServerMessage) -> None:
        if self.unread_bytes > LIMITS.unread_bytes:
            return
        self._waiting.put_nowait((event, data := encode(event)))
        self.unread_bytes += len(data)
        if self.unread_bytes > LIMITS.unread_bytes:
            log.warning("A client at %s is dropped, because it does not read its events", self._transport.caller.peer)
            self._transport.abort()

    async def write(self) -> None:
        with suppress(TransportClosed):
            while True:
                event, data = await self._waiting.get()
                self._on_sending(event)
                await self._transport.put(data)
                self.unread_bytes -= len(data)
