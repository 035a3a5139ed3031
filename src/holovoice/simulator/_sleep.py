"""A sleep for coroutines that is accurate to about a millisecond, even on Windows."""

import asyncio
import sys
import time
from concurrent.futures import ThreadPoolExecutor

_sleep_threads = ThreadPoolExecutor(256, "holovoice-sleep")


async def sleep_until(time_s: float) -> None:
    """Sleep until `time.perf_counter()` reads `time_s`."""
    seconds = max(0, time_s - time.perf_counter())
    if sys.platform == "win32" and seconds:  # where asyncio's time-outs step by 15.6 ms
        await asyncio.get_running_loop().run_in_executor(_sleep_threads, time.sleep, seconds)
    else:
        await asyncio.sleep(seconds)
