"""Where a session leaves its orders for the worker, and finds who was waiting for each output."""

from collections.abc import Callable
from enum import Enum
from itertools import count

from holovoice.runtime.inference._requests import Request
from holovoice.runtime.messages._priority_class import CLASS_DELAY_S, DEFAULT_CLASS, PriorityClass
from holovoice.sync.scheduler._deadlines import DeadlinePolicy
from holovoice.sync.scheduler._job import JobOutput
from holovoice.sync.worker._messages import CancelJob, SubmitJob

_FASTEST_PCM = 2 * 24_000  # bytes a second, of any voice

_job_numbers = count(1)  # across sessions, since they share a worker


class JobKind(Enum):
    """How long a job may be passed over, in seconds, and whether it is a chore, which no class hastens."""

    RECOGNITION = 0, False
    COMPILATION = 0.1, False
    REPLY = 0.15, False
    DICTATION = 1.5, False
    PRIMING = 8, True
    PARTIAL = 9, True
    PREPARATION = 20, True


class JobQueue:
    def __init__(self, owner: str = "", priority_class: PriorityClass = DEFAULT_CLASS) -> None:
        self._owner, self.priority_class = owner, priority_class
        self._orders: list[SubmitJob | CancelJob] = []
        self._receivers: dict[int, Callable[[JobOutput], None]] = {}

    def submit(self, request: Request, priority: JobKind, receiver: Callable[[JobOutput], None]) -> int:
        job, (relative_deadline_s, is_background) = next(_job_numbers), priority.value
        relative_deadline_s += 0 if is_background else CLASS_DELAY_S[self.priority_class]
        self._receivers[job] = receiver
        played = _FASTEST_PCM if priority is JobKind.REPLY else None
        deadline_policy = DeadlinePolicy(
            relative_deadline_s, self._owner, is_background, may_compile=True, part_bytes_per_s=played
        )
        self._orders.append(SubmitJob(job, request, deadline_policy))
        return job

    def cancel(self, job: int) -> None:
        if self._receivers.pop(job, None):
            others = [order for order in self._orders if order.job != job]
            self._orders = others if len(others) < len(self._orders) else [*others, CancelJob(job)]

    def cancel_all(self) -> None:
        for job in list(self._receivers):
            self.cancel(job)

    def take_orders(self) -> list[SubmitJob | CancelJob]:
        orders, self._orders = self._orders, []
        return orders

    def deliver(self, output: JobOutput) -> None:
        if receiver := self._receivers.get(output.job):
            if output.is_final:
                del self._receivers[output.job]
            receiver(output)
