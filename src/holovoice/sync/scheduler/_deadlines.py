"""What sets a job's deadline: its own policy, and how much of the worker its owner has used.

The earliest deadline runs first, so a job that has waited long enough overtakes any other, and none starves.
"""

from dataclasses import dataclass

# An owner may use this share of the worker, and this much more in a burst, before others overtake it.
QUOTA_SHARE = 0.2
QUOTA_BURST_NS = 500_000_000
MAX_DEBT_NS = 2_500_000_000
PENALTY_FACTOR = 4  # a deadline is put off by this much for each unit of time over the quota

# A short compilation keeps its job's priority class, but lets that class's answers by.
SHORT_COMPILATION_NS = 100_000_000
SHORT_COMPILATION_DELAY_S = 0.3
LONG_COMPILATION_DEADLINE_S = 7  # behind every class

# A reply's next part is due this long before its audio runs out, since a few other jobs may fall due just before it.
PLAYBACK_MARGIN_S = 0.6


@dataclass(frozen=True)
class DeadlinePolicy:
    """How the scheduler works out one job's deadline."""

    relative_deadline_s: float = 0  # from when the job was submitted
    owner: str = ""  # whose quota pays for it
    # A background job's deadline begins again with each slice, so it never holds an answer up for more than one.
    is_background: bool = False
    may_compile: bool = False  # its slices count as compilation until it names its first stage
    part_bytes_per_s: float | None = None  # its parts are played at this rate, and the next is due before they run out

    def relative_deadline_while_compiling_s(self, used_ns: float) -> float:
        if used_ns < SHORT_COMPILATION_NS:
            return self.relative_deadline_s + SHORT_COMPILATION_DELAY_S
        return LONG_COMPILATION_DEADLINE_S + PENALTY_FACTOR * used_ns / 1e9


class OwnerQuotas:
    """Tracks each owner's use of the worker in a leaky bucket, and puts off the deadlines of those over quota."""

    def __init__(self) -> None:
        self._repaid_at_ns: dict[str, float] = {}  # when each owner's debt will have drained

    def charge(self, owner: str, cost_ns: float, now_ns: int) -> None:
        if owner not in self._repaid_at_ns:  # a new owner is the moment to forget those that owe nothing
            self._repaid_at_ns = {each: at_ns for each, at_ns in self._repaid_at_ns.items() if at_ns > now_ns}
        debt_ns = min(MAX_DEBT_NS, self._debt_ns(owner, now_ns) + cost_ns)
        self._repaid_at_ns[owner] = now_ns + debt_ns / QUOTA_SHARE

    def penalty_ns(self, owner: str, now_ns: int) -> float:
        """How much later this owner's deadlines are."""
        return PENALTY_FACTOR * max(0, self._debt_ns(owner, now_ns) - QUOTA_BURST_NS)

    def _debt_ns(self, owner: str, now_ns: int) -> float:
        return max(0, self._repaid_at_ns.get(owner, 0) - now_ns) * QUOTA_SHARE
