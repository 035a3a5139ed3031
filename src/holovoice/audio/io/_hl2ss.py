"""A HoloLens 2's microphones, from the research app hl2ss."""

import asyncio
import os
import struct
from typing import NamedTuple, Self
from urllib.parse import urlsplit

import numpy as np

from holovoice._arrays import from_pcm
from holovoice._errors import HoloVoiceError
from holovoice.audio.io._source import STALLED_S, CapturedChunk, ChunkIndexer

PORT, RATE = 3811, 48_000
CONNECT_S = 10
MAX_PACKET_BYTES = 1024 * 1024
JITTER_S = 0.008  # half of a usual packet

_HEADER = struct.Struct("<QI")  # the time in tenths of a microsecond, and the size
_REQUESTS = {5: b"\xff\x2b", 2: b"\xff\x29"}  # raw in float32, or stereo in int16


class Hl2ssAddress(NamedTuple):
    host: str
    port: int
    channels: int

    @classmethod
    def parse(cls, url: str) -> Self:
        try:
            parts = urlsplit(url)
            if parts.scheme == "hl2ss" and parts.hostname and (path := parts.path.strip("/")) in ("", "stereo"):
                return cls(parts.hostname, parts.port or PORT, 2 if path else 5)
        except ValueError:
            pass
        raise HoloVoiceError(f"source: it must be hl2ss://HOST[:PORT][/stereo], not {url!r}")

    def __str__(self) -> str:
        return f"hl2ss at {self.host} port {self.port}"


class Hl2ssSource:
    rate = RATE

    def __init__(self, target: Hl2ssAddress, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.name, self.channels = str(target), target.channels
        self._reader, self._writer, self._numbering = reader, writer, ChunkIndexer(RATE)
        self._has_begun = False

    @classmethod
    async def open(cls, target: Hl2ssAddress) -> Self:
        try:
            reader, writer = await asyncio.wait_for(asyncio.open_connection(target.host, target.port), CONNECT_S)
        except (OSError, UnicodeError) as error:
            number = getattr(error, "errno", None) or 0
            cause = os.strerror(number) if number > 0 else str(error) or "no answer"
            raise HoloVoiceError(f"cannot reach {target}: {cause}. Is the app running on the headset?") from error
        writer.write(_REQUESTS[target.channels])
        return cls(target, reader, writer)

    async def read(self) -> CapturedChunk:
        width = self.channels * (4 if self.channels == 5 else 2)
        try:
            async with asyncio.timeout(STALLED_S if self._has_begun else CONNECT_S):
                time, size = _HEADER.unpack(await self._reader.readexactly(_HEADER.size))
                if size > MAX_PACKET_BYTES or size % width:
                    raise HoloVoiceError(f"{self.name} sent a packet of {size} bytes, which is not its audio")
                payload = await self._reader.readexactly(size)
        except TimeoutError:
            raise HoloVoiceError(f"{self.name} has stopped sending audio") from None
        except (OSError, EOFError):
            hint = (
                "" if self._has_begun else " at once; allow the app the microphone, in the headset's privacy settings"
            )
            raise HoloVoiceError(f"{self.name} closed the connection{hint}") from None
        self._has_begun = True
        samples = np.frombuffer(payload, "<f4") if self.channels == 5 else from_pcm(payload)
        return self._numbering.chunk(samples.reshape(-1, self.channels), time // 10, JITTER_S)

    def close(self) -> None:
        self._writer.close()
