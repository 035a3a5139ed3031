"""A thread that wakes on a frame clock's ticks."""

import threading
import time
from collections.abc import Callable

from holovoice.sync._os_priority import raise_thread_priority
from holovoice.sync.clock._frame_clock import FrameClock


class TickThread:
    """Calls `on_tick` at each of a frame clock's ticks, with the time at which the tick was due.

    It is a thread in `time.sleep`, because asyncio's time-outs step by 15.6 ms on Windows. It starts disabled.
    """

    def __init__(self, clock: FrameClock, on_tick: Callable[[int], object]) -> None:
        self._clock = clock
        self._on_tick = on_tick
        self._lock = threading.Lock()
        self._is_running = True
        self._enabled = threading.Event()
        threading.Thread(target=self._run, name="holovoice-tick", daemon=True).start()

    def set_enabled(self, is_enabled: bool) -> None:
        """Leave out ticks that nobody needs. Those that follow keep their places on the clock."""
        if is_enabled == self._enabled.is_set():
            return
        if is_enabled:
            self._enabled.set()
        else:
            self._enabled.clear()

    def stop(self) -> None:
        """No tick follows this call."""
        with self._lock:
            self._is_running = False
        self._enabled.set()

    def _run(self) -> None:
        raise_thread_priority()
        after_ns = time.perf_counter_ns()
        while True:
            self._enabled.wait()
            due_ns = self._clock.next_tick_ns(max(after_ns, time.perf_counter_ns()))
            time.sleep(max(0, due_ns - time.perf_counter_ns()) / 1e9)
            with self._lock:
                if not self._is_running:
                    return
                self._on_tick(due_ns)
            # A small change of phase must not give the same frame a second tick.
            after_ns = due_ns + int(self._clock.tick_period_ns / 2)
