"""Events on their way to one client, which may not be reading."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress

from holovoice.holo_bridge._protocol import LIMITS, ServerMessage, encode
from holovoice.holo_bridge.transport._interface import MessageTransport, TransportClosed

log = logging.getLogger(__name__)


class SendQueue:
    def __init__(self, channel: MessageTransport, on_sending: Callable[[ServerMessage], None]) -> None:
        self._channel, self._on_sending = channel, on_sending
        self._waiting: asyncio.Queue[tuple[ServerMessage, str | bytes]] = asyncio.Queue()
        self.unread_bytes = 0

    def put(self, event: ServerMessage) -> None:
        if self.unread_bytes > LIMITS.unread_bytes:
            return
        self._waiting.put_nowait((event, data := encode(event)))
        self.unread_bytes += len(data)
        if self.unread_bytes > LIMITS.unread_bytes:
            log.warning("A client at %s is dropped, because it does not read its events", self._channel.caller.peer)
            self._channel.abort()

    async def write(self) -> None:
        with suppress(TransportClosed):
            while True:
                event, data = await self._waiting.get()
                self._on_sending(event)
                await self._channel.put(data)
                self.unread_bytes -= len(data)
