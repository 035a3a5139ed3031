"""Split from another module."""

import time
from datetime import UTC, datetime


def now_us() -> int:
    """This clock is the same in every process of a machine."""
    return time.perf_counter_ns() // 1000


def utc_of(time_us: int, current_us: int) -> str:
    moment = datetime.fromtimestamp(time.time() - (current_us - time_us) / 1e6, UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
