"""The worker process's side: take orders from standard input, run slices, send back what they make."""

import os
import pickle
import queue
import threading
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, BinaryIO, Protocol

from holovoice._errors import HoloVoiceError
from holovoice.sync._os_priority import IdlePriorityRunner
from holovoice.sync.scheduler._edf import EdfScheduler
from holovoice.sync.scheduler._job import Job, JobOutput, SliceTiming
from holovoice.sync.worker._memory import IDLE_S, MemoryTrimmer
from holovoice.sync.worker._messages import LENGTH, READY, CancelJob, GrantBudget, SubmitJob, WorkerMessage, pack

ALIVE_EVERY_S = 1.0  # while it has jobs, so that a wait is not taken for a hang


class JobFactory(Protocol):
    def capabilities(self) -> object: ...

    def start(self, request: Any) -> Job: ...


def run_worker(open_workshop: Callable[[Any], JobFactory]) -> None:
    # The pipes move to new descriptors, so that nothing that a library prints can corrupt them.
    orders, outputs = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)

    def send(output: JobOutput | None, slices: Sequence[SliceTiming] = ()) -> None:
        if output and output.error:
            output = replace(output, error=_plain(output.error))
        outputs.write(pack((output, slices)))
        outputs.flush()

    with suppress(BrokenPipeError, EOFError):
        setup = _receive(orders)
        try:
            workshop = open_workshop(setup)
            ready = JobOutput(READY, workshop.capabilities())
        except Exception as error:
            ready = JobOutput(READY, error=error)
        send(ready)
        if not ready.error:
            _run(workshop, orders, send)
    os._exit(0)  # the reader may be blocked on a pipe that shutdown would wait for


def _run(
    workshop: JobFactory, orders: BinaryIO, send: Callable[[JobOutput | None, Sequence[SliceTiming]], None]
) -> None:
    inbox: queue.SimpleQueue[WorkerMessage | None] = queue.SimpleQueue()

    def read() -> None:
        with suppress(EOFError, OSError):
            while True:
                inbox.put(_receive(orders))
        inbox.put(None)

    threading.Thread(target=read, daemon=True).start()
    slices: list[SliceTiming] = []
    known = workshop.capabilities()
    tidy_at_s: float | None = 0
    tidier, told_s = MemoryTrimmer(), time.perf_counter()
    background, has_budget = IdlePriorityRunner(), False
    scheduler = EdfScheduler(time.perf_counter_ns, slices.append, background)
    try:
        while True:
            if (idle_s := scheduler.idle_seconds()) is not None:
                tidy_at_s = time.perf_counter() + IDLE_S
            elif tidy_at_s is not None and (idle_s := tidy_at_s - time.perf_counter()) <= 0:
                tidier.when_idle()
                idle_s = tidy_at_s = None
            if len(scheduler) and time.perf_counter() > told_s + ALIVE_EVERY_S:
                send(None, ())
                told_s = time.perf_counter()
            try:
                order = inbox.get(timeout=ALIVE_EVERY_S if idle_s is None and len(scheduler) else idle_s)
            except queue.Empty:
                if (output := scheduler.run_slice()) or slices:
                    send(output, slices)
                    slices.clear()
                if output and known != (known := workshop.capabilities()):
                    send(JobOutput(READY, known), ())
                if output and output.is_final:
                    tidier.between_jobs()
                continue
            match order:
                case SubmitJob():
                    scheduler.add(order.job, workshop.start(order.request), order.deadline_policy)
                case CancelJob():
                    scheduler.cancel(order.job)
                case GrantBudget():
                    scheduler.grant(order.budget_ns, order.opens_ns)
                    has_budget = order.budget_ns is not None
                case None:
                    return
            background.give_way(has_budget)
    finally:
        scheduler.close()


def _receive(pipe: BinaryIO) -> Any:
    if len(header := pipe.read(LENGTH.size)) == LENGTH.size:
        (length,) = LENGTH.unpack(header)
        if len(body := pipe.read(length)) == length:
            return pickle.loads(body)
    raise EOFError


def _plain(error: Exception) -> HoloVoiceError:
    if isinstance(error, HoloVoiceError):
        return HoloVoiceError(str(error))
    traceback.print_exception(error)
    return HoloVoiceError(f"inference failed: {error!r}")
