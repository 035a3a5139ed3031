"""A TCP relay on loopback that delays what passes through it, as a slow network would."""

import asyncio
import random
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import NamedTuple

from holovoice.holo_bridge._address import Address
from holovoice.simulator._sleep import sleep_until

_CHUNK_BYTES = 64 * 1024
_MAX_CHUNKS_IN_FLIGHT = 4096


class LinkDelay(NamedTuple):
    """How long a simulated network holds data up, in one direction."""

    delay_ms: float = 0
    jitter_ms: float = 0  # up to this much more, evenly spread

    @property
    def longest_ms(self) -> float:
        return self.delay_ms + self.jitter_ms

    def sample_s(self, rng: random.Random) -> float:
        return (self.delay_ms + rng.random() * self.jitter_ms) / 1000


@asynccontextmanager
async def relay(server: Address, up: LinkDelay, down: LinkDelay, rng: random.Random) -> AsyncIterator[Address]:
    """Give an address that leads to `server`, with these delays towards it and back."""
    links: set[asyncio.Task[None]] = set()

    async def link(client_reader: asyncio.StreamReader, client_writer: asyncio.StreamWriter) -> None:
        with suppress(OSError):
            server_reader, server_writer = await asyncio.open_connection(server.host, server.port)
            await asyncio.gather(
                _forward(client_reader, server_writer, up, rng), _forward(server_reader, client_writer, down, rng)
            )
        client_writer.close()

    def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        links.add(asyncio.create_task(link(reader, writer)))

    listener = await asyncio.start_server(accept, "127.0.0.1", 0)
    try:
        host, port = listener.sockets[0].getsockname()
        yield server._replace(host=host, port=port)
    finally:
        listener.close()
        for task in links:
            task.cancel()
        await asyncio.gather(*links, return_exceptions=True)


async def _forward(
    reader: asyncio.StreamReader, writer: asyncio.StreamWriter, delay: LinkDelay, rng: random.Random
) -> None:
    """Copy from `reader` to `writer`, with a delay. As on TCP, a late chunk holds up those behind it."""
    # When each chunk is due, and its data. An empty chunk is the end.
    in_flight: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue(_MAX_CHUNKS_IN_FLIGHT)

    async def read_chunks() -> None:
        with suppress(OSError):
            while data := await reader.read(_CHUNK_BYTES):
                await in_flight.put((time.perf_counter() + delay.sample_s(rng), data))
        await in_flight.put((0, b""))

    reading = asyncio.create_task(read_chunks())
    try:
        while True:
            due_s, data = await in_flight.get()
            if not data:
                return
            await sleep_until(due_s)
            writer.write(data)
            await writer.drain()
    finally:
        reading.cancel()
        writer.close()
