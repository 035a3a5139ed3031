"""Take events from the event loop at the cost of an append, and hand them on from another thread."""

import threading
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain

from holovoice.trace._etw import EtwWriter
from holovoice.trace._events import Event, as_lines
from holovoice.trace._format import closing
from holovoice.trace._history import History
from holovoice.trace._metrics import Metrics
from holovoice.trace._outlet import Outlet, Sink

FLUSH_S = 0.5  # what a crash can lose


class Recorder:
    def __init__(self, opening: bytes, sinks: Sequence[Sink] = (), etw: EtwWriter | None = None) -> None:
        self._opening, self._etw = opening, etw
        self._outlets = [Outlet(sink) for sink in sinks]
        self.metrics = Metrics(self._outlets)
        self._history = History()
        self._pending: deque[Event] = deque()
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="holovoice-trace", daemon=True)
        self._thread.start()

    def record(self, event: Event) -> None:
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

    def dump(self, unfinished: Sequence[Event] = ()) -> Iterator[bytes]:
        """The events up to now, as a whole trace file. The work is in reading it, which any thread may do."""
        self.flush()
        with self._lock:
            return chain([self._opening], self._history.snapshot(), [as_lines(unfinished), closing()])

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
