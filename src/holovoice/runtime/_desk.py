"""Where a session leaves its orders for the worker, and finds who was waiting for each output."""

from collections.abc import Callable
from enum import IntEnum
from itertools import count

from holovoice.runtime._job_requests import Request
from holovoice.sync._orders import Cancel, Submit
from holovoice.sync._scheduler import Output

_job_numbers = count(1)  # across sessions, since they share a worker


class Priority(IntEnum):
    RECOGNITION = 0
    REPLY = 1
    COMPILATION = 2
    DICTATION = 3
    PARTIAL = 4
    PREPARATION = 5


class Desk:
    def __init__(self) -> None:
        self._orders: list[Submit | Cancel] = []
        self._receivers: dict[int, Callable[[Output], None]] = {}

    def submit(self, request: Request, priority: Priority, receiver: Callable[[Output], None]) -> int:
        job = next(_job_numbers)
        self._receivers[job] = receiver
        self._orders.append(Submit(job, request, priority))
        return job

    def cancel(self, job: int) -> None:
        if self._receivers.pop(job, None):
            others = [order for order in self._orders if order.job != job]
            self._orders = others if len(others) < len(self._orders) else [*others, Cancel(job)]

    def cancel_all(self) -> None:
        for job in list(self._receivers):
            self.cancel(job)

    def take_orders(self) -> list[Submit | Cancel]:
        orders, self._orders = self._orders, []
        return orders

    def deliver(self, output: Output) -> None:
        if receiver := self._receivers.get(output.job):
            if output.is_final:
                del self._receivers[output.job]
            receiver(output)
