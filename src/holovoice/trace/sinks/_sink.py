"""Feed a sink from a thread of its own, so that a slow or broken one loses events and delays nothing."""

import logging
import queue
import threading
from collections.abc import Sequence
from typing import Protocol

from holovoice.trace._events import TraceEvent, lost

MAX_WAITING = 20_000  # events
CLOSE_S = 4.0

log = logging.getLogger(__name__)


class TraceSink(Protocol):
    kind: str
    place: str

    def select(self, events: Sequence[TraceEvent]) -> Sequence[TraceEvent]: ...

    def write(self, events: Sequence[TraceEvent]) -> None:
        """Write all of them, or raise."""

    def close(self) -> None: ...


class BufferedSink:
    def __init__(self, sink: TraceSink) -> None:
        self.sink = sink
        self.lost = 0
        self._owned_up = self._waiting = 0
        self._is_failing = False
        self._lock = threading.Lock()
        self._batches: queue.SimpleQueue[Sequence[TraceEvent] | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._run, name=f"holovoice-{sink.kind}", daemon=True)
        self._thread.start()

    def offer(self, events: Sequence[TraceEvent]) -> None:
        if not (events := self.sink.select(events)):
            return
        with self._lock:
            has_room = self._waiting < MAX_WAITING
            self._waiting += len(events) if has_room else 0
        if has_room:
            self._batches.put(events)
        else:
            self._lose(len(events), "it cannot keep up")

    def close(self) -> None:
        self._batches.put(None)
        self._thread.join(CLOSE_S)
        if count := self.lost + self._waiting:
            log.warning("%d trace events never reached %s", count, self.sink.place)

    def _run(self) -> None:
        while (events := self._batches.get()) is not None:
            self._write(events)
            with self._lock:
                self._waiting -= len(events)
        self._write([])  # a last chance to record what was lost
        try:
            self.sink.close()
        except OSError as error:
            self._lose(0, error.strerror)

    def _write(self, events: Sequence[TraceEvent]) -> None:
        unreported = self.lost - self._owned_up
        if not (batch := [*self.sink.select([lost(unreported)] if unreported else []), *events]):
            return
        try:
            self.sink.write(batch)
        except Exception as error:  # whatever a sink's library raises, the server goes on
            self._lose(len(events), getattr(error, "strerror", None) or error)
            return
        self._owned_up += unreported
        if self._is_failing and self.lost == self._owned_up:
            self._is_failing = False
            log.warning("Trace events reach %s again; %d were lost", self.sink.place, self.lost)

    def _lose(self, count: int, cause: object) -> None:
        with self._lock:
            self.lost += count
            is_news, self._is_failing = not self._is_failing, True
        if is_news:
            log.warning("Trace events for %s are being lost: %s", self.sink.place, cause)
