"""When a live session ticks."""

import asyncio
import time
from collections.abc import Callable

from holovoice.sync.clock._frame_clock import FrameClock
from holovoice.sync.clock._tick_thread import TickThread

SPARSE_NS = 50_000_000  # well within the lead of a reply's audio


class SessionTicker:
    """A thread keeps every frame exactly. In a crowd, the loop's timer keeps those that matter, for less."""

    def __init__(self, clock: FrameClock, on_tick: Callable[[int], None]) -> None:
        self._clock, self._on_tick, self._loop = clock, on_tick, asyncio.get_running_loop()
        self._metronome: TickThread | None = None
        self._timer: tuple[int, asyncio.TimerHandle] | None = None

    def every_frame(self, is_wanted: bool) -> None:
        if is_wanted and not self._metronome:
            self._metronome = TickThread(self._clock, lambda due: self._loop.call_soon_threadsafe(self._on_tick, due))
        if self._metronome:
            self._metronome.set_enabled(is_wanted)

    def once(self, *, is_pressing: bool) -> None:
        now_ns = time.perf_counter_ns()
        if self._timer and not is_pressing:
            return
        due_ns = self._clock.next_tick_ns(now_ns + (0 if is_pressing else SPARSE_NS))
        if not self._timer or due_ns < self._timer[0]:
            self._cancel()
            self._timer = due_ns, self._loop.call_later((due_ns - now_ns) / 1e9, self._fire, due_ns)

    def stop(self) -> None:
        self._cancel()
        if self._metronome:
            self._metronome.stop()

    def _cancel(self) -> None:
        if self._timer:
            self._timer[1].cancel()
        self._timer = None

    def _fire(self, due_ns: int) -> None:
        self._timer = None
        self._on_tick(due_ns)
