"""Runs a long, plain function as a job of short slices.

The function gets a thread, which serves as a coroutine: it runs only while the job's caller waits for it.
"""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from holovoice.sync.scheduler._job import SlicedJob

T = TypeVar("T")

SLICE_S = 0.003


class _JobCancelled(BaseException):
    """Unwinds a sliced function whose job was closed. It is no `Exception`, so that the function cannot swallow it."""


class _SlicedThread(threading.Thread):
    """The thread of a sliced function, with the semaphores by which it takes turns with the job's caller."""

    def __init__(self, work: Callable[[], None]) -> None:
        super().__init__(target=work, name="holovoice-sliced", daemon=True)
        self.may_run = threading.Semaphore(0)
        self.has_paused = threading.Semaphore(0)
        self.pause_at_s = time.perf_counter() + SLICE_S
        self.is_cancelled = False


def may_pause() -> None:
    """Mark a place where a slice can end. Outside `in_slices`, it does nothing."""
    thread = threading.current_thread()
    if isinstance(thread, _SlicedThread) and time.perf_counter() > thread.pause_at_s:
        thread.has_paused.release()
        thread.may_run.acquire()
        if thread.is_cancelled:
            raise _JobCancelled
        thread.pause_at_s = time.perf_counter() + SLICE_S


def in_slices(work: Callable[[], T]) -> SlicedJob[T]:
    """Make a job of `work`. Each slice ends at its first call of `may_pause` after `SLICE_S`."""
    result: Future[T] = Future()

    def run() -> None:
        try:
            result.set_result(work())
        except BaseException as error:
            result.set_exception(error)
        thread.has_paused.release()

    thread = _SlicedThread(run)
    thread.start()
    try:
        while thread.has_paused.acquire() and not result.done():
            yield None
            thread.may_run.release()
    finally:
        thread.is_cancelled = True
        thread.may_run.release()
    return result.result()
