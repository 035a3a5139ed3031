"""The latest events, in a fixed amount of memory."""

import zlib
from collections import deque
from collections.abc import Iterator, Sequence

from holovoice.trace._events import EtwLevel, TraceEvent, encode_events

RING_BYTES = 2 * 1024 * 1024
TRACK_NAMES = 1024
_CHUNK_BYTES = 32 * 1024  # enough to compress well


class _Ring:
    def __init__(self, capacity: int) -> None:
        self._capacity, self._size = capacity, 0
        self.chunks: deque[bytes] = deque()
        self.newest = b""  # not compressed yet

    def add(self, lines: bytes) -> None:
        self.newest += lines
        if len(self.newest) >= _CHUNK_BYTES:
            self.chunks.append(zlib.compress(self.newest, 1))
            self._size, self.newest = self._size + len(self.chunks[-1]), b""
            while self._size > self._capacity:
                self._size -= len(self.chunks.popleft())


class EventHistory:
    """Ticks and audio have a ring to themselves, so that a room of headsets cannot push the utterances out."""

    def __init__(self, ring_bytes: int = RING_BYTES) -> None:
        self._verbose, self._rest = _Ring(ring_bytes), _Ring(ring_bytes)
        self._track_names: deque[TraceEvent] = deque(maxlen=TRACK_NAMES)  # they outlive the events around them

    def add(self, events: Sequence[TraceEvent]) -> None:
        verbose, rest = [], []
        for event in events:
            if event.ph == "M":
                self._track_names.append(event)
            elif event.level is EtwLevel.VERBOSE:
                verbose.append(event)
            else:
                rest.append(event)
        self._verbose.add(encode_events(verbose))
        self._rest.add(encode_events(rest))

    def snapshot(self) -> Iterator[bytes]:
        """Quick to take. The work is in reading it, which later additions do not disturb."""
        rings, names = [(list(ring.chunks), ring.newest) for ring in (self._rest, self._verbose)], [*self._track_names]

        def read() -> Iterator[bytes]:
            yield encode_events(names)
            for chunks, newest in rings:
                yield from map(zlib.decompress, chunks)
                yield newest

        return read()
