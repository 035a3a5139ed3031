"""When in a frame inference may run, and for how long."""

import math
from typing import NamedTuple


class _QueuedGrant(NamedTuple):
    """The next frame's budget, which waits until the present window has closed."""

    budget_ns: int
    opens_ns: int


class BudgetWindow:
    """The part of the current frame in which slices may start, and the budget that is left in it.

    It is open without limit until a budget is granted. It reads no clock: every time is given.
    """

    def __init__(self) -> None:
        self._remaining_ns: float = math.inf
        self._opens_ns = 0
        self.closes_ns: float = math.inf
        self._queued: _QueuedGrant | None = None

    def grant(self, budget_ns: int | None, opens_ns: int, now_ns: int) -> None:
        """Allow this much work from `opens_ns`, or with None, any. An overrun is repaid from it; a surplus lapses."""
        self._advance(now_ns)
        if budget_ns is not None and now_ns < self.closes_ns <= opens_ns:
            self._queued = _QueuedGrant(budget_ns, opens_ns)  # a tick comes before the end of the frame
        else:
            self._open(budget_ns, max(opens_ns, now_ns))

    def charge(self, cost_ns: float) -> None:
        self._remaining_ns -= cost_ns

    def opens_ns(self, now_ns: int) -> int | None:
        """When a slice may next start: now or later, or None if that takes another grant."""
        self._advance(now_ns)
        return None if self._is_spent(now_ns) else max(now_ns, self._opens_ns)

    def _is_spent(self, now_ns: int) -> bool:
        return now_ns >= self.closes_ns or self._remaining_ns <= 0

    def _advance(self, now_ns: int) -> None:
        if self._queued and self._is_spent(now_ns):
            self._open(self._queued.budget_ns, self._queued.opens_ns)

    def _open(self, budget_ns: int | None, opens_ns: int) -> None:
        self._queued = None
        self._opens_ns = opens_ns
        if budget_ns is None:
            self._remaining_ns = math.inf
            self.closes_ns = math.inf
        else:
            self._remaining_ns = min(self._remaining_ns, 0) + budget_ns
            self.closes_ns = opens_ns + budget_ns
