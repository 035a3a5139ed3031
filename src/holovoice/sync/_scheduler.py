"""Decide which slice of which job runs next. There is no I/O here, and the clock is given."""

import math
import time
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Pause:
    """Yielded by a job that is waiting for something outside, so that others run meanwhile."""

    seconds: float


# A job yields after each slice: None, a Pause, or a part of its output. It returns its result.
Job = Generator[Any, None, Any]


@dataclass(frozen=True)
class Output:
    job: int
    value: Any = None
    is_final: bool = True
    error: Exception | None = None


@dataclass
class _Entry:
    job: Job
    priority: int
    wake_ns: int = 0


class Scheduler:
    def __init__(self, clock_ns: Callable[[], int]) -> None:
        self._clock_ns = clock_ns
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
        try:
            step = next(self._entries[key].job)
        except StopIteration as stop:
            del self._entries[key]
            return Output(key, stop.value)
        except Exception as error:  # one job's failure is its owner's to report
            del self._entries[key]
            return Output(key, error=error)
        finally:
            self._allowance_ns -= self._clock_ns() - began
        if isinstance(step, Pause):
            self._entries[key].wake_ns = self._clock_ns() + int(step.seconds * 1e9)
            return None
        return None if step is None else Output(key, step, is_final=False)


def finish(job: Generator[None, None, T]) -> T:
    """Run a job that has only a result, here and now."""
    while True:
        try:
            next(job)
        except StopIteration as stop:
            result: T = stop.value
            return result


def parts(job: Iterator[T | Pause | None]) -> Iterator[T]:
    """Run a job that has only parts, here and now."""
    for step in job:
        if isinstance(step, Pause):
            time.sleep(step.seconds)
        elif step is not None:
            yield step
