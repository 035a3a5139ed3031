"""The one place to which all trace events are given."""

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

FLUSH_EVERY_S = 0.5  # what a crash can lose


class TraceRecorder:
    """Collects trace events, and hands them to the history, the metrics and the sinks from a thread of its own.

    An event costs the event loop one append.
    """

    def __init__(self, header: bytes, sinks: Sequence[TraceSink] = (), etw: EtwWriter | None = None) -> None:
        self._header = header
        self._etw = etw
        self._sinks = [BufferedSink(sink) for sink in sinks]
        self.metrics = PrometheusMetrics(self._sinks)
        self._history = EventHistory()
        self._pending: deque[TraceEvent] = deque()
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, name="holovoice-trace", daemon=True)
        self._thread.start()

    def record(self, event: TraceEvent) -> None:
        """Call this from one thread only."""
        self._pending.append(event)
        if self._etw and self._etw.is_enabled:  # at once, since ETW stamps an event when it is written
            self._etw.write(event)

    def flush(self) -> None:
        with self._lock:
            events = [self._pending.popleft() for _ in range(len(self._pending))]
            if events:
                self._history.add(events)
                self.metrics.count(events)
                for sink in self._sinks:
                    sink.offer(events)

    def dump(self, unfinished: Sequence[TraceEvent] = ()) -> Iterator[bytes]:
        """The recent events, as a whole trace file. The work is in iterating over it, which any thread may do."""
        self.flush()
        with self._lock:
            return chain([self._header], self._history.snapshot(), [encode_events(unfinished), encode_footer()])

    def close(self) -> None:
        self._closed.set()
        self._thread.join()
        self.flush()
        for sink in self._sinks:
            sink.close()

    def _run(self) -> None:
        while not self._closed.wait(FLUSH_EVERY_S):
            self.flush()
            if self._etw:
                self._etw.refresh()
