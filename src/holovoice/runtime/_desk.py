"""Where a session leaves its orders for the worker, and finds who was waiting for each output."""

from collections.abc import Callable
from enum import Enum
from itertools import count

from holovoice.runtime._job_requests import Request
from holovoice.runtime._ranks import HEAD_START_S, USUAL, Rank
from holovoice.sync._fairness import Claim
from holovoice.sync._orders import Cancel, Submit
from holovoice.sync._scheduler import Output

_FASTEST_PCM = 2 * 24_000  # bytes a second, of any voice

_job_numbers = count(1)  # across sessions, since they share a worker


class Priority(Enum):
    """How long a job may be passed over, in seconds, and whether it is a chore, which no class hastens."""

    RECOGNITION = 0, False
    COMPILATION = 0.1, False
    REPLY = 0.15, False
    DICTATION = 1.5, False
    PRIMING = 8, True
    PARTIAL = 9, True
    PREPARATION = 20, True


class Desk:
    def __init__(self, owner: str = "", rank: Rank = USUAL) -> None:
        self._owner, self.rank = owner, rank
        self._orders: list[Submit | Cancel] = []
        self._receivers: dict[int, Callable[[Output], None]] = {}

    def submit(self, request: Request, priority: Priority, receiver: Callable[[Output], None]) -> int:
        job, (patience_s, is_chore) = next(_job_numbers), priority.value
        patience_s += 0 if is_chore else HEAD_START_S[self.rank]
        self._receivers[job] = receiver
        played = _FASTEST_PCM if priority is Priority.REPLY else None
        claim = Claim(patience_s, self._owner, is_chore, may_compile=True, part_bytes_per_s=played)
        self._orders.append(Submit(job, request, claim))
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
