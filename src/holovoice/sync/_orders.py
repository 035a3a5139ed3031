"""What a worker is told, and how it crosses the pipe. Both ends are ours, so pickle is safe."""

import pickle
import struct
from dataclasses import dataclass

from holovoice.sync._fairness import Claim

LENGTH = struct.Struct("<I")
READY = 0  # the job whose output says what the worker can do, or why it cannot start


@dataclass(frozen=True)
class Submit:
    job: int
    request: object
    claim: Claim


@dataclass(frozen=True)
class Cancel:
    job: int


@dataclass(frozen=True)
class Grant:
    budget_ns: int | None
    opens_ns: int = 0  # until then the renderer is at work


Order = Submit | Cancel | Grant


def pack(message: object) -> bytes:
    body = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(body)) + body
