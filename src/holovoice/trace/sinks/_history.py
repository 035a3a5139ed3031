"""The latest trace events, kept in a fixed amount of memory for `trace dump`."""

import zlib
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain

from holovoice.trace._events import EtwLevel, TraceEvent, encode_events

RING_BYTES = 2 * 1024 * 1024
MAX_TRACK_NAMES = 1024
_CHUNK_BYTES = 32 * 1024  # enough to compress well


class _CompressedRing:
    """Lines of text in compressed chunks, of which the oldest are dropped to stay within a capacity."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._size = 0
        self._chunks: deque[bytes] = deque()
        self._uncompressed = b""

    def add(self, lines: bytes) -> None:
        self._uncompressed += lines
        if len(self._uncompressed) < _CHUNK_BYTES:
            return
        chunk = zlib.compress(self._uncompressed, 1)
        self._uncompressed = b""
        self._chunks.append(chunk)
        self._size += len(chunk)
        while self._size > self._capacity:
            self._size -= len(self._chunks.popleft())

    def snapshot(self) -> Iterator[bytes]:
        return chain(map(zlib.decompress, list(self._chunks)), [self._uncompressed])


class EventHistory:
    """Keeps the latest trace events in compressed ring buffers.

    Ticks and audio have a ring to themselves, so that a room of headsets cannot push the utterances out.
    """

    def __init__(self, ring_bytes: int = RING_BYTES) -> None:
        self._verbose = _CompressedRing(ring_bytes)
        self._others = _CompressedRing(ring_bytes)
        self._track_names: deque[TraceEvent] = deque(maxlen=MAX_TRACK_NAMES)  # they outlive the events around them

    def add(self, events: Sequence[TraceEvent]) -> None:
        verbose = []
        others = []
        for event in events:
            if event.is_track_name:
                self._track_names.append(event)
            elif event.level is EtwLevel.VERBOSE:
                verbose.append(event)
            else:
                others.append(event)
        self._verbose.add(encode_events(verbose))
        self._others.add(encode_events(others))

    def snapshot(self) -> Iterator[bytes]:
        """The events so far, as lines. The work is in iterating over it, which later additions do not disturb."""
        track_names = map(encode_events, [list(self._track_names)])  # lazy, as the rings' decompression is
        return chain(track_names, self._others.snapshot(), self._verbose.snapshot())
