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
from holovoice.sync._orders import LENGTH, READY, Cancel, Grant, Order, Submit, pack
from holovoice.sync._priority import Background
from holovoice.sync._scheduler import Job, Output, Scheduler, Slice
from holovoice.sync._tidying import IDLE_S, Tidier

ALIVE_EVERY_S = 1.0  # while it has jobs, so that a wait is not taken for a hang


class Workshop(Protocol):
    def capabilities(self) -> object: ...

    def start(self, request: Any) -> Job: ...


def serve_orders(open_workshop: Callable[[Any], Workshop]) -> None:
    # The pipes move to new descriptors, so that nothing that a library prints can corrupt them.
    orders, outputs = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)

    def send(output: Output | None, slices: Sequence[Slice] = ()) -> None:
        if output and output.error:
            output = replace(output, error=_plain(output.error))
        outputs.write(pack((output, slices)))
        outputs.flush()

    with suppress(BrokenPipeError, EOFError):
        setup = _receive(orders)
        try:
            workshop = open_workshop(setup)
            ready = Output(READY, workshop.capabilities())
        except Exception as error:
            ready = Output(READY, error=error)
        send(ready)
        if not ready.error:
            _run(workshop, orders, send)
    os._exit(0)  # the reader may be blocked on a pipe that shutdown would wait for


def _run(workshop: Workshop, orders: BinaryIO, send: Callable[[Output | None, Sequence[Slice]], None]) -> None:
    inbox: queue.SimpleQueue[Order | None] = queue.SimpleQueue()

    def read() -> None:
        with suppress(EOFError, OSError):
            while True:
                inbox.put(_receive(orders))
        inbox.put(None)

    threading.Thread(target=read, daemon=True).start()
    slices: list[Slice] = []
    known = workshop.capabilities()
    tidy_at_s: float | None = 0
    tidier, told_s = Tidier(), time.perf_counter()
    background, has_budget = Background(), False
    scheduler = Scheduler(time.perf_counter_ns, slices.append, background)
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
                    send(Output(READY, known), ())
                if output and output.is_final:
                    tidier.between_jobs()
                continue
            match order:
                case Submit():
                    scheduler.add(order.job, workshop.start(order.request), order.claim)
                case Cancel():
                    scheduler.cancel(order.job)
                case Grant():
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
