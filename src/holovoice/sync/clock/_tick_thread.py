"""Wake on a frame clock's ticks."""

import threading
import time
from collections.abc import Callable

from holovoice.sync._os_priority import raise_thread_priority
from holovoice.sync.clock._frame_clock import FrameClock


class TickThread:
    """A thread in `time.sleep`, because asyncio's time-outs step by 15.6 ms on Windows."""

    def __init__(self, clock: FrameClock, on_tick: Callable[[int], object]) -> None:
        """`on_tick` gets the time at which the tick was due."""
        self._clock, self._on_tick = clock, on_tick
        self._lock = threading.Lock()
        self._is_running = True
        self._is_wanted = threading.Event()
        threading.Thread(target=self._run, name="holovoice-tick", daemon=True).start()

    def set_enabled(self, is_wanted: bool) -> None:
        """Ticks that nobody needs are left out. Those that follow keep their places on the clock."""
        if is_wanted != self._is_wanted.is_set():
            (self._is_wanted.set if is_wanted else self._is_wanted.clear)()

    def stop(self) -> None:
        """No tick follows this call."""
        with self._lock:
            self._is_running = False
        self._is_wanted.set()

    def _run(self) -> None:
        raise_thread_priority()
        after_ns = time.perf_counter_ns()
        while True:
            self._is_wanted.wait()
            due_ns = self._clock.next_tick_ns(max(after_ns, time.perf_counter_ns()))
            time.sleep(max(0, due_ns - time.perf_counter_ns()) / 1e9)
            with self._lock:
                if not self._is_running:
                    return
                self._on_tick(due_ns)
            # A small change of phase must not give the same frame a second tick.
            after_ns = due_ns + int(self._clock.tick_period_ns / 2)
