"""What a worker is told, and how it crosses the pipe. Both ends are ours, so pickle is safe."""

import pickle
import struct
from dataclasses import dataclass

from holovoice.sync.scheduler._deadlines import DeadlinePolicy

LENGTH = struct.Struct("<I")
READY = 0  # the job whose output says what the worker can do, or why it cannot start


@dataclass(frozen=True)
class SubmitJob:
    job: int
    request: object
    deadline_policy: DeadlinePolicy


@dataclass(frozen=True)
class CancelJob:
    job: int


@dataclass(frozen=True)
class GrantBudget:
    budget_ns: int | None
    opens_ns: int = 0  # until then the renderer is at work


WorkerMessage = SubmitJob | CancelJob | GrantBudget


def pack(message: object) -> bytes:
    body = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(body)) + body
