"""Split from another module."""

import time
from collections.abc import Generator, Iterator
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

SlicedJob = Generator[Stage | None, None, T]  # a job that has only a result


@dataclass(frozen=True)
class JobOutput:
    job: int
    value: Any = None
    is_final: bool = True
    error: Exception | None = None


class SliceTiming(NamedTuple):
    """What ran, or was waited for. A wait for budget belongs to no job."""

    job: int
    stage: Stage
    start_ns: int
    end_ns: int


def run_job(job: SlicedJob[T]) -> T:
    """Run a job that has only a result, here and now."""
    while True:
        try:
            next(job)
        except StopIteration as stop:
            result: T = stop.value
            return result


def iter_parts(job: Iterator[T | Pause | Stage | None]) -> Iterator[T]:
    """Run a job that has only parts, here and now."""
    for step in job:
        if isinstance(step, Pause):
            time.sleep(step.seconds)
        elif step is not None and not isinstance(step, Stage):
            yield step
