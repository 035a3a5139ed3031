"""Decide which slice of which job runs next. There is no I/O here, and the clock is given."""

import math
import time
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from holovoice.trace._stages import Stage

T = TypeVar("T")


@dataclass(frozen=True)
class Pause:
    """Yielded by a job that is waiting for something outside, so that others run meanwhile."""

    seconds: float


# A job yields after each slice: None, a Pause, a part of its output, or the stage of the slices that follow.
# It returns its result.
Job = Generator[Any, None, Any]
Sliced = Generator[Stage | None, None, T]  # a job that has only a result


@dataclass(frozen=True)
class Output:
    job: int
    value: Any = None
    is_final: bool = True
    error: Exception | None = None


class Slice(NamedTuple):
    """What ran, or was waited for. A wait for budget belongs to no job."""

    job: int
    stage: Stage
    start_ns: int
    end_ns: int


@dataclass
class _Entry:
    job: Job
    priority: int
    wake_ns: int = 0
    paused_ns: int | None = None
    stage: Stage | None = None


class Scheduler:
    def __init__(self, clock_ns: Callable[[], int], on_slice: Callable[[Slice], None] = lambda ran: None) -> None:
        self._clock_ns, self._on_slice = clock_ns, on_slice
        self._last_ns = 0  # the end of the latest slice, or of the latest wait for budget
        self._entries: dict[int, _Entry] = {}
        self._allowance_ns: float = math.inf

    def add(self, key: int, job: Job, priority: int) -> None:
        """The lowest priority number runs first, and of equals the oldest."""
        self._entries[key] = _Entry(job, priority)

    def cancel(self, key: int) -> None:
        if entry := self._entries.pop(key, None):
            entry.job.close()

    def close(self) -> None:
        for key in list(self._entries):
            self.cancel(key)

    def grant(self, budget_ns: int | None) -> None:
        """Allow this much work until the next grant, or with None, any. An overrun is repaid; a surplus lapses."""
        if self._allowance_ns <= 0:
            began, self._last_ns = self._last_ns, self._clock_ns()
            self._on_slice(Slice(0, Stage.BUDGET, began, self._last_ns))
        self._allowance_ns = math.inf if budget_ns is None else min(self._allowance_ns, 0) + budget_ns

    def idle_seconds(self) -> float | None:
        """How long until a slice can run, or None if only a new job or grant can change that."""
        if not self._entries or self._allowance_ns <= 0:
            return None
        return max(0, min(entry.wake_ns for entry in self._entries.values()) - self._clock_ns()) / 1e9

    def run_slice(self) -> Output | None:
        began = self._clock_ns()
        ready = [key for key, entry in self._entries.items() if entry.wake_ns <= began]
        if not ready or self._allowance_ns <= 0:
            return None
        key = min(ready, key=lambda key: self._entries[key].priority)
        entry = self._entries[key]
        if entry.paused_ns is not None:
            self._on_slice(Slice(key, Stage.PAUSE, entry.paused_ns, began))
            entry.paused_ns = None
        try:
            step = next(entry.job)
        except StopIteration as stop:
            del self._entries[key]
            return Output(key, stop.value)
        except Exception as error:  # one job's failure is its owner's to report
            del self._entries[key]
            return Output(key, error=error)
        finally:
            self._last_ns = self._clock_ns()
            self._allowance_ns -= self._last_ns - began
            if entry.stage:
                self._on_slice(Slice(key, entry.stage, began, self._last_ns))
        if isinstance(step, Pause):
            entry.paused_ns, entry.wake_ns = self._last_ns, self._last_ns + int(step.seconds * 1e9)
        elif isinstance(step, Stage):
            entry.stage = step
        elif step is not None:
            return Output(key, step, is_final=False)
        return None


def finish(job: Sliced[T]) -> T:
    """Run a job that has only a result, here and now."""
    while True:
        try:
            next(job)
        except StopIteration as stop:
            result: T = stop.value
            return result


def parts(job: Iterator[T | Pause | Stage | None]) -> Iterator[T]:
    """Run a job that has only parts, here and now."""
    for step in job:
        if isinstance(step, Pause):
            time.sleep(step.seconds)
        elif step is not None and not isinstance(step, Stage):
            yield step
