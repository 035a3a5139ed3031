"""The server's clock, on which every time in a trace is given. The Python client imports this, so it stays light."""

import time
from datetime import UTC, datetime


def now_us() -> int:
    """Microseconds on a monotonic clock, which is the same in every process of a machine."""
    return time.perf_counter_ns() // 1000


def utc_of(time_us: int, current_us: int) -> str:
    """The wall-clock time of `time_us` in ISO 8601, given that the same clock now reads `current_us`."""
    moment = datetime.fromtimestamp(time.time() - (current_us - time_us) / 1e6, UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
