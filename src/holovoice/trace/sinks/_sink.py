"""The interface of a trace sink, and the thread that feeds one."""

import logging
import queue
import threading
from collections.abc import Sequence
from typing import Protocol

from holovoice.trace._clock import now_us
from holovoice.trace._events import SERVER_TRACK, TraceEvent, instant_event

MAX_QUEUED_EVENTS = 20_000
CLOSE_TIMEOUT_S = 4.0

log = logging.getLogger(__name__)


class TraceSink(Protocol):
    """A destination for trace events that may block or fail, such as a file or a collector."""

    kind: str  # its label in the metrics
    destination: str  # its name in warnings

    def select(self, events: Sequence[TraceEvent]) -> Sequence[TraceEvent]:
        """Those of the events that this sink takes."""

    def write(self, events: Sequence[TraceEvent]) -> None:
        """Write all of them, or raise."""

    def close(self) -> None: ...


class BufferedSink:
    """Feeds a sink from a bounded queue on its own thread, so that a slow or broken one only loses events.

    Losses are counted and logged, and written to the sink as a `lost` event once it works again.
    """

    def __init__(self, sink: TraceSink) -> None:
        self.sink = sink
        self.lost = 0
        self._lost_and_recorded = 0  # how many of those a `lost` event has told of
        self._queued = 0
        self._is_failing = False
        self._lock = threading.Lock()
        self._batches: queue.SimpleQueue[Sequence[TraceEvent] | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._run, name=f"holovoice-{sink.kind}", daemon=True)
        self._thread.start()

    def offer(self, events: Sequence[TraceEvent]) -> None:
        """Queue the events, or count them as lost if the queue is full."""
        events = self.sink.select(events)
        if not events:
            return
        with self._lock:
            has_room = self._queued < MAX_QUEUED_EVENTS
            if has_room:
                self._queued += len(events)
        if has_room:
            self._batches.put(events)
        else:
            self._count_loss(len(events), "it cannot keep up")

    def close(self) -> None:
        self._batches.put(None)
        self._thread.join(CLOSE_TIMEOUT_S)
        if count := self.lost + self._queued:
            log.warning("%d trace events never reached %s", count, self.sink.destination)

    def _run(self) -> None:
        while (events := self._batches.get()) is not None:
            self._write(events)
            with self._lock:
                self._queued -= len(events)
        self._write([])  # a last chance to record what was lost
        try:
            self.sink.close()
        except OSError as error:
            self._count_loss(0, error.strerror)

    def _write(self, events: Sequence[TraceEvent]) -> None:
        unrecorded = self.lost - self._lost_and_recorded
        notices = [_lost_event(unrecorded)] if unrecorded else []
        batch = [*self.sink.select(notices), *events]
        if not batch:
            return
        try:
            self.sink.write(batch)
        except Exception as error:  # whatever a sink's library raises, the server goes on
            self._count_loss(len(events), getattr(error, "strerror", None) or error)
            return
        self._lost_and_recorded += unrecorded
        if self._is_failing and self.lost == self._lost_and_recorded:
            self._is_failing = False
            log.warning("Trace events reach %s again; %d were lost", self.sink.destination, self.lost)

    def _count_loss(self, count: int, cause: object) -> None:
        with self._lock:
            self.lost += count
            was_failing = self._is_failing
            self._is_failing = True
        if not was_failing:
            log.warning("Trace events for %s are being lost: %s", self.sink.destination, cause)


def _lost_event(count: int) -> TraceEvent:
    return instant_event("lost", "session", now_us(), SERVER_TRACK, 1, {"count": count})
