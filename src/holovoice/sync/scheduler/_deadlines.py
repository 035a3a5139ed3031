"""Who is owed the worker next. Each job falls due at some moment, and the earliest runs, so waiting ages it."""

from dataclasses import dataclass

# An owner may use this share of the worker, and this much more at once, before others overtake it.
QUOTA_SHARE, QUOTA_BURST_NS = 0.2, 500_000_000
MAX_DEBT_NS = 2_500_000_000
# A little compiling keeps its job's class, but lets that class's answers by. More goes behind every class.
LITTLE_COMPILING_NS, LITTLE_PATIENCE_S, MUCH_PATIENCE_S = 100_000_000, 0.3, 7
PLAYED_MARGIN_S = 0.6  # a few other jobs may fall due just before it
PENALTY = 4  # of waiting, for each unit of time over the quota


@dataclass(frozen=True)
class DeadlinePolicy:
    relative_deadline_s: float = 0  # from when it was asked for
    owner: str = ""
    # A chore's patience begins again with each slice, so that it never holds an answer up for more than one.
    is_background: bool = False
    may_compile: bool = False  # that is what it does until its first stage
    part_bytes_per_s: float | None = None  # its parts are played, and the next is due before they run out

    def patience_while_compiling_s(self, used_ns: float) -> float:
        if used_ns < LITTLE_COMPILING_NS:
            return self.relative_deadline_s + LITTLE_PATIENCE_S
        return MUCH_PATIENCE_S + PENALTY * used_ns / 1e9


class OwnerQuotas:
    def __init__(self) -> None:
        self._clear_at_ns: dict[str, float] = {}  # when each owner's debt will have been repaid

    def charge(self, owner: str, cost_ns: float, now_ns: int) -> None:
        if owner not in self._clear_at_ns:
            self._clear_at_ns = {each: at for each, at in self._clear_at_ns.items() if at > now_ns}
        debt_ns = min(MAX_DEBT_NS, self._debt_ns(owner, now_ns) + cost_ns)
        self._clear_at_ns[owner] = now_ns + debt_ns / QUOTA_SHARE

    def penalty_ns(self, owner: str, now_ns: int) -> float:
        return PENALTY * max(0, self._debt_ns(owner, now_ns) - QUOTA_BURST_NS)

    def _debt_ns(self, owner: str, now_ns: int) -> float:
        return max(0, self._clear_at_ns.get(owner, 0) - now_ns) * QUOTA_SHARE
