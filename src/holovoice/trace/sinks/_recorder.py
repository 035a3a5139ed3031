"""Take events from the event loop at the cost of an append, and hand them on from another thread."""

import threading
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain

from holovoice.trace._events import TraceEvent, encode_events
from holovoice.trace._format import encode_footer
from holovoice.trace.sinks._etw import EtwWriter
from holovoice.trace.sinks._history import EventHistory
from holovoice.trace.sinks._metrics import PrometheusMetrics
from holovoice.trace.sinks._sink import BufferedSink, TraceSink

FLUSH_S = 0.5  # what a crash can lose


class TraceRecorder:
    def __init__(self, opening: bytes, sinks: Sequence[TraceSink] = (), etw: EtwWriter | None = None) -> None:
        self._opening, self._etw = opening, etw
        self._outlets = [BufferedSink(sink) for sink in sinks]
        self.metrics = PrometheusMetrics(self._outlets)
        self._history = EventHistory()
        self._pending: deque[TraceEvent] = deque()
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="holovoice-trace", daemon=True)
        self._thread.start()

    def record(self, event: TraceEvent) -> None:
        """Call this from one thread only."""
        self._pending.append(event)
        if self._etw and self._etw.is_wanted:  # at once, since ETW stamps an event when it is written
            self._etw.write(event)

    def flush(self) -> None:
        with self._lock:
            if events := [self._pending.popleft() for _ in range(len(self._pending))]:
                self._history.add(events)
                self.metrics.count(events)
                for outlet in self._outlets:
                    outlet.offer(events)

    def dump(self, unfinished: Sequence[TraceEvent] = ()) -> Iterator[bytes]:
        """The events up to now, as a whole trace file. The work is in reading it, which any thread may do."""
        self.flush()
        with self._lock:
            return chain([self._opening], self._history.snapshot(), [encode_events(unfinished), encode_footer()])

    def close(self) -> None:
        self._closed.set()
        self._thread.join()
        self.flush()
        for outlet in self._outlets:
            outlet.close()

    def _run(self) -> None:
        while not self._closed.wait(FLUSH_S):
            self.flush()
            if self._etw:
                self._etw.refresh()
