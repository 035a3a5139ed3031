"""What a job is: a generator that does a short slice of work between one `yield` and the next.

After each slice a job yields one of:

- None, to say only that others may run;
- a `Stage`, which names the slices that follow in the trace;
- a `Pause`;
- anything else, which is a part of its output, such as a chunk of speech.

It returns its result.
"""

import time
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from holovoice.trace._stages import Stage

T = TypeVar("T")

Job = Generator[Any, None, Any]
SlicedJob = Generator[Stage | None, None, T]  # a job that has a result, and no parts or pauses


@dataclass(frozen=True)
class Pause:
    """Yielded by a job that is waiting for something outside, so that others run meanwhile."""

    seconds: float


@dataclass(frozen=True)
class JobOutput:
    """What a job has produced: a part of its output, its result, or the error that ended it."""

    job: int
    value: Any = None
    is_final: bool = True
    error: Exception | None = None


class SliceTiming(NamedTuple):
    """When a slice of a job ran, or a wait lasted, for the trace. A wait for the frame budget has job 0."""

    job: int
    stage: Stage
    start_ns: int
    end_ns: int


def run_job(job: SlicedJob[T]) -> T:
    """Run a job to its end on this thread, without a scheduler, and return its result."""
    while True:
        try:
            next(job)
        except StopIteration as stop:
            result: T = stop.value
            return result


def iter_parts(job: Iterator[T | Pause | Stage | None]) -> Iterator[T]:
    """Run a job on this thread, without a scheduler, and yield the parts of its output."""
    for yielded in job:
        if isinstance(yielded, Pause):
            time.sleep(yielded.seconds)
        elif yielded is not None and not isinstance(yielded, Stage):
            yield yielded
