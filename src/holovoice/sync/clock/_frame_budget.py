"""How much of each frame is free for inference, beside a renderer on the same cores."""

from collections import deque

RENDERER_SHARE = 0.5  # of each frame, until the renderer says how long it works
LEAST_SHARE = 0.1  # left to inference however slow the renderer is, so that answers still come

_REMEMBERED_FRAMES = 60
_SLACK_NS = 500_000
_DROPPED = 1.5  # periods between two frames
_BACK_OFF, _RECOVERY = 0.7, 0.005  # for each dropped frame, and for each that is on time


class FrameBudget:
    def __init__(self, most_ns: int | None) -> None:
        self._most_ns = most_ns
        self._work_ns: deque[int] = deque(maxlen=_REMEMBERED_FRAMES)
        self._latest: tuple[int, int] | None = None
        self._trust = 1.0

    def report(self, frame: int, began_ns: int, work_ns: int | None, period_ns: float) -> None:
        if work_ns is not None:
            self._work_ns.append(work_ns)
        if self._latest and (frames := frame - self._latest[0]) > 0:
            is_dropped = began_ns - self._latest[1] > (frames - 1 + _DROPPED) * period_ns
            self._trust = max(LEAST_SHARE, self._trust * _BACK_OFF if is_dropped else self._trust + _RECOVERY * frames)
            self._trust = min(self._trust, 1)
        self._latest = frame, began_ns

    def allowed_ns(self, period_ns: float) -> int:
        if self._work_ns:
            free_ns = period_ns - sorted(self._work_ns)[len(self._work_ns) * 9 // 10] - _SLACK_NS
        else:
            free_ns = period_ns if self._most_ns else period_ns * (1 - RENDERER_SHARE)
        most_ns = min(self._most_ns or period_ns, period_ns)
        return round(min(most_ns, max(min(free_ns, most_ns) * self._trust, period_ns * LEAST_SHARE)))
