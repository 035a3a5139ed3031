"""Events on their way to one client, which may not be reading."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress

from holovoice.holo_bridge._channel import Channel, Closed
from holovoice.holo_bridge._protocol import LIMITS, Outgoing, encode

log = logging.getLogger(__name__)


class Outbox:
    def __init__(self, channel: Channel, on_sending: Callable[[Outgoing], None]) -> None:
        self._channel, self._on_sending = channel, on_sending
        self._waiting: asyncio.Queue[tuple[Outgoing, str | bytes]] = asyncio.Queue()
        self.unread_bytes = 0

    def put(self, event: Outgoing) -> None:
        if self.unread_bytes > LIMITS.unread_bytes:
            return
        self._waiting.put_nowait((event, data := encode(event)))
        self.unread_bytes += len(data)
        if self.unread_bytes > LIMITS.unread_bytes:
            log.warning("A client at %s is dropped, because it does not read its events", self._channel.caller.peer)
            self._channel.abort()

    async def write(self) -> None:
        with suppress(Closed):
            while True:
                event, data = await self._waiting.get()
                self._on_sending(event)
                await self._channel.put(data)
                self.unread_bytes -= len(data)
