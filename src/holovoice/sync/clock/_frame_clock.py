"""When to tick, so that events land just before a headset's next update."""

import math
from collections import deque
from itertools import pairwise
from statistics import fmean, median
from typing import NamedTuple

DEFAULT_FRAME_RATE = 60.0
TICK_LEAD_NS = 2_000_000  # covers a tick's own lateness and work

_SHORTEST_TICK_NS, _LONGEST_TICK_NS = 1e9 / 240, 1e9 / 24
_PERIOD_REPORTS, _PHASE_REPORTS, _OFFSET_REPORTS = 16, 5, 120
_FIT_EVERY, _STEADY_NS = 8, 200_000  # frames that keep this closely to the grid need not each be fitted


class _Grid(NamedTuple):
    frame: int
    due_ns: float  # on our clock: the last moment to send something for that frame
    period_ns: float


class FrameClock:
    """Runs free until frames are reported. It reads no clock: every time is given, in our own nanoseconds."""

    def __init__(self, now_ns: int, frame_rate: float | None = None) -> None:
        self._grid = _Grid(0, now_ns, 1e9 / (frame_rate or DEFAULT_FRAME_RATE))  # replaced whole: a thread reads it
        self._reports: deque[tuple[int, int]] = deque(maxlen=_PERIOD_REPORTS)
        self._offsets: deque[int] = deque(maxlen=_OFFSET_REPORTS)
        self._fitted = 0, 0

    @property
    def tick_period_ns(self) -> float:
        return min(max(self._grid.period_ns, _SHORTEST_TICK_NS), _LONGEST_TICK_NS)

    @property
    def period_ns(self) -> float:
        return self._grid.period_ns

    def report(self, frame: int, time_us: int, arrived_ns: int, round_trip_ns: float = 0) -> None:
        began_ns = time_us * 1000
        if self._reports and (frame <= self._reports[-1][0] or began_ns <= self._reports[-1][1]):
            self._reports.clear()  # the app restarted, or its clock was set back
            self._offsets.clear()
        self._reports.append((frame, began_ns))
        self._offsets.append(arrived_ns - began_ns)
        if len(self._reports) == _PERIOD_REPORTS and self._is_on_grid(frame, began_ns):
            return
        self._fitted = frame, began_ns
        period_ns = self._grid.period_ns
        if steps := [(b[1] - a[1]) / (b[0] - a[0]) for a, b in pairwise(self._reports)]:
            # The median ignores a dropped frame; the mean of what is near it cancels jitter.
            usual = sorted(steps)[len(steps) // 2]
            period_ns = max(1e5, fmean(step for step in steps if abs(step - usual) <= usual / 3))
        recent = list(self._reports)[-_PHASE_REPORTS:]
        wobble_ns = median(time_ns - began_ns + (frame - each) * period_ns for each, time_ns in recent)
        # The quickest report shows the clocks' offset plus the trip here. An event must also make the trip back.
        due_ns = began_ns + min(self._offsets) + wobble_ns - min(round_trip_ns, period_ns / 2)
        self._grid = _Grid(frame, due_ns, period_ns)

    def _is_on_grid(self, frame: int, began_ns: int) -> bool:
        fitted, fitted_ns = self._fitted
        error_ns = began_ns - fitted_ns - (frame - fitted) * self._grid.period_ns
        return frame - fitted < _FIT_EVERY and abs(error_ns) < _STEADY_NS

    def next_tick_ns(self, after_ns: int) -> int:
        first_ns, period_ns = round(self._grid.due_ns) - TICK_LEAD_NS, round(self.tick_period_ns)
        return after_ns + period_ns - (after_ns - first_ns) % period_ns

    def next_frame(self, now_ns: int) -> int:
        """The first frame that something sent now can reach."""
        frame, due_ns, period_ns = self._grid
        return frame + max(1, math.ceil((now_ns - due_ns) / period_ns))
