"""Sleep to within about a millisecond."""

import asyncio
import sys
import time
from concurrent.futures import ThreadPoolExecutor

_sleepers = ThreadPoolExecutor(256, "holovoice-sleep")


async def sleep_until(time_s: float) -> None:
    """The time is `perf_counter`'s."""
    seconds = max(0, time_s - time.perf_counter())
    if sys.platform == "win32" and seconds:  # where asyncio's time-outs step by 15.6 ms
        await asyncio.get_running_loop().run_in_executor(_sleepers, time.sleep, seconds)
    else:
        await asyncio.sleep(seconds)
