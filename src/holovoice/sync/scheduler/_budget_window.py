"""When in a frame inference may run, and how much of it. Every time is given."""

import math


class BudgetWindow:
    def __init__(self) -> None:
        self._allowance_ns: float = math.inf
        self._opens_ns = 0
        self.closes_ns: float = math.inf
        self._next: tuple[int, int] | None = None  # its budget, and when it opens

    def grant(self, budget_ns: int | None, opens_ns: int, now: int) -> None:
        """An overrun is repaid; a surplus lapses."""
        self._move_on(now)
        if budget_ns is not None and now < self.closes_ns <= opens_ns:
            self._next = budget_ns, opens_ns  # a tick comes before the end of the frame
        else:
            self._open(budget_ns, max(opens_ns, now))

    def charge(self, cost_ns: float) -> None:
        self._allowance_ns -= cost_ns

    def opens_ns(self, now: int) -> int | None:
        """Now or later, or None if only another grant can open it."""
        self._move_on(now)
        return max(now, self._opens_ns) if self._allowance_ns > 0 and now < self.closes_ns else None

    def _move_on(self, now: int) -> None:
        if self._next and (now >= self.closes_ns or self._allowance_ns <= 0):
            self._open(*self._next)

    def _open(self, budget_ns: int | None, opens_ns: int) -> None:
        self._allowance_ns = math.inf if budget_ns is None else min(self._allowance_ns, 0) + budget_ns
        self._opens_ns, self._next = opens_ns, None
        self.closes_ns = math.inf if budget_ns is None else opens_ns + budget_ns
