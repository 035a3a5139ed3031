"""A relay on loopback that delays what passes through it, as a slow network would."""

import asyncio
import random
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import NamedTuple

from holovoice.holo_bridge._address import Address
from holovoice.simulator._sleep import sleep_until

_CHUNK_BYTES, _CHUNKS_IN_FLIGHT = 64 * 1024, 4096


class LinkDelay(NamedTuple):
    delay_ms: float = 0
    jitter_ms: float = 0  # up to this much more, evenly spread


@asynccontextmanager
async def relay(server: Address, up: LinkDelay, down: LinkDelay, rng: random.Random) -> AsyncIterator[Address]:
    links: set[asyncio.Task[None]] = set()

    async def link(near_reader: asyncio.StreamReader, near_writer: asyncio.StreamWriter) -> None:
        with suppress(OSError):
            far_reader, far_writer = await asyncio.open_connection(server.host, server.port)
            await asyncio.gather(_carry(near_reader, far_writer, up, rng), _carry(far_reader, near_writer, down, rng))
        near_writer.close()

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


async def _carry(
    reader: asyncio.StreamReader, writer: asyncio.StreamWriter, lag: LinkDelay, rng: random.Random
) -> None:
    """As on TCP, a late chunk holds up those behind it."""
    flight: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue(_CHUNKS_IN_FLIGHT)

    async def depart() -> None:
        with suppress(OSError):
            while data := await reader.read(_CHUNK_BYTES):
                await flight.put((time.perf_counter() + (lag.delay_ms + rng.random() * lag.jitter_ms) / 1000, data))
        await flight.put((0, b""))

    departures = asyncio.create_task(depart())
    try:
        while (chunk := await flight.get())[1]:
            await sleep_until(chunk[0])
            writer.write(chunk[1])
            await writer.drain()
    finally:
        departures.cancel()
        writer.close()
