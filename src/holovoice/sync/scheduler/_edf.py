"""Decide which slice of which job runs next. There is no I/O here, and the clock is given."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from holovoice.sync._os_priority import IdlePriorityRunner
from holovoice.sync.scheduler._budget_window import BudgetWindow
from holovoice.sync.scheduler._deadlines import LITTLE_COMPILING_NS, PLAYED_MARGIN_S, DeadlinePolicy, OwnerQuotas
from holovoice.sync.scheduler._job import Job, JobOutput, Pause, SliceTiming
from holovoice.trace._stages import Stage

_HEADROOM = 1.25  # on a slice's expected cost


@dataclass
class _Entry:
    job: Job
    deadline_policy: DeadlinePolicy
    since_ns: int  # from when its patience runs
    ran_ns: int | None = None
    used_ns: float = 0
    has_parts: bool = False
    wake_ns: int = 0
    paused_ns: int | None = None
    stage: Stage | None = None
    cost_ns: float | None = None  # of its longest slice in this stage, which is the best guess at the next

    @property
    def is_compiling(self) -> bool:
        return self.deadline_policy.may_compile and self.stage is None and self.ran_ns is not None

    def note_part(self, part: Any, now_ns: int) -> None:
        if rate := self.deadline_policy.part_bytes_per_s:
            played_from_ns = self.since_ns if self.has_parts else now_ns - round(PLAYED_MARGIN_S * 1e9)
            self.since_ns, self.has_parts = played_from_ns + round(len(part) / rate * 1e9), True


class EdfScheduler:
    def __init__(
        self,
        clock_ns: Callable[[], int],
        on_slice: Callable[[SliceTiming], None] = lambda ran: None,
        background: IdlePriorityRunner | None = None,
    ) -> None:
        self._clock_ns, self._on_slice, self._background = clock_ns, on_slice, background
        self._entries: dict[int, _Entry] = {}
        self._window, self._quotas = BudgetWindow(), OwnerQuotas()
        self._first_costs_ns: dict[Stage | None, float] = {}
        self._last_ns = 0  # the end of the latest slice
        self._is_waiting = False  # for the window

    def add(self, key: int, job: Job, deadline_policy: DeadlinePolicy) -> None:
        self._entries[key] = _Entry(job, deadline_policy, self._clock_ns())

    def cancel(self, key: int) -> None:
        if entry := self._entries.pop(key, None):
            entry.job.close()

    def close(self) -> None:
        for key in list(self._entries):
            self.cancel(key)

    def grant(self, budget_ns: int | None, opens_ns: int = 0) -> None:
        """Allow this much work, from then or from now; or with None, any."""
        self._window.grant(budget_ns, opens_ns, self._clock_ns())

    def __len__(self) -> int:
        return len(self._entries)

    def idle_seconds(self) -> float | None:
        """How long until a slice can run, or None if only a new job or grant can change that."""
        if not self._entries:
            return None
        opens = self._window.opens_ns(now := self._clock_ns())
        self._is_waiting |= opens != now
        if opens is None:
            return None
        return (max(opens, min(entry.wake_ns for entry in self._entries.values())) - now) / 1e9

    def run_slice(self) -> JobOutput | None:
        began = self._clock_ns()
        ready = [key for key, entry in self._entries.items() if entry.wake_ns <= began]
        if not ready or self._window.opens_ns(began) != began:
            return None
        key = min(ready, key=lambda key: self._due_ns(self._entries[key], began))
        entry = self._entries[key]
        if self._is_waiting:
            self._is_waiting = False
            self._on_slice(SliceTiming(0, Stage.BUDGET, self._last_ns, began))
        if entry.paused_ns is not None:
            self._on_slice(SliceTiming(key, Stage.PAUSE, entry.paused_ns, began))
            entry.paused_ns = None
        background = None if self._fits(entry, began) else self._background
        try:
            step = background.run(partial(next, entry.job)) if background else next(entry.job)
        except StopIteration as stop:
            del self._entries[key]
            return JobOutput(key, stop.value)
        except Exception as error:  # one job's failure is its owner's to report
            del self._entries[key]
            return JobOutput(key, error=error)
        finally:
            self._last_ns = self._clock_ns()
            self._charge(entry, min(self._last_ns - began, (background and background.used_ns) or math.inf))
            if entry.stage:
                self._on_slice(SliceTiming(key, entry.stage, began, self._last_ns))
        if isinstance(step, Pause):
            entry.paused_ns, entry.wake_ns = self._last_ns, self._last_ns + int(step.seconds * 1e9)
        elif isinstance(step, Stage):
            entry.stage, entry.cost_ns = step, entry.cost_ns if step is entry.stage else None
        elif step is not None:
            entry.note_part(step, self._last_ns)
            return JobOutput(key, step, is_final=False)
        return None

    def _due_ns(self, entry: _Entry, now: int) -> float:
        deadline_policy = entry.deadline_policy
        if deadline_policy.is_background:
            return (entry.ran_ns or entry.since_ns) + deadline_policy.relative_deadline_s * 1e9
        relative_deadline_s = (
            deadline_policy.patience_while_compiling_s(entry.used_ns)
            if entry.is_compiling
            else deadline_policy.relative_deadline_s
        )
        return entry.since_ns + relative_deadline_s * 1e9 + self._quotas.penalty_ns(deadline_policy.owner, now)

    def _fits(self, entry: _Entry, now: int) -> bool:
        """A slice of a kind that has never been timed does not."""
        expected = self._first_costs_ns.get(entry.stage, math.inf) if entry.cost_ns is None else entry.cost_ns
        return now + expected * _HEADROOM <= self._window.closes_ns

    def _charge(self, entry: _Entry, cost_ns: float) -> None:
        self._window.charge(cost_ns)
        is_put_behind = entry.deadline_policy.is_background or (
            entry.is_compiling and entry.used_ns >= LITTLE_COMPILING_NS
        )
        if entry.deadline_policy.owner and not is_put_behind:
            self._quotas.charge(entry.deadline_policy.owner, cost_ns, self._last_ns)
        entry.ran_ns, entry.used_ns = self._last_ns, entry.used_ns + cost_ns
        if entry.cost_ns is None:  # the guess rises at once and falls slowly, since too low a one costs a frame
            self._first_costs_ns[entry.stage] = max(cost_ns, 0.9 * self._first_costs_ns.get(entry.stage, 0))
        entry.cost_ns = max(cost_ns, entry.cost_ns or 0)
