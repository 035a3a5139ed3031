"""Run a long, plain function as a job of short slices. It gets a thread, which only ever runs in its caller's place."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from holovoice.sync.scheduler._job import SlicedJob

T = TypeVar("T")

SLICE_S = 0.003


class _Abandoned(BaseException):
    pass


class _Runner(threading.Thread):
    def __init__(self, work: Callable[[], None]) -> None:
        super().__init__(target=work, name="holovoice-sliced", daemon=True)
        self.may_run, self.has_paused = threading.Semaphore(0), threading.Semaphore(0)
        self.pause_at_s, self.is_abandoned = time.perf_counter() + SLICE_S, False


def may_pause() -> None:
    """Mark a place where a slice can end. Outside `in_slices`, it does nothing."""
    runner = threading.current_thread()
    if isinstance(runner, _Runner) and time.perf_counter() > runner.pause_at_s:
        runner.has_paused.release()
        runner.may_run.acquire()
        if runner.is_abandoned:
            raise _Abandoned
        runner.pause_at_s = time.perf_counter() + SLICE_S


def in_slices(work: Callable[[], T]) -> SlicedJob[T]:
    result: Future[T] = Future()

    def run() -> None:
        try:
            result.set_result(work())
        except BaseException as error:
            result.set_exception(error)
        runner.has_paused.release()

    runner = _Runner(run)
    runner.start()
    try:
        while runner.has_paused.acquire() and not result.done():
            yield None
            runner.may_run.release()
    finally:
        runner.is_abandoned = True
        runner.may_run.release()
    return result.result()
