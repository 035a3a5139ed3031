"""Give the worker's memory back at moments when that holds no answer up."""

import ctypes
import gc
import platform
import sys
import time

IDLE_S, TRIM_EVERY_S = 0.5, 5  # with nothing to do; and between jobs, where there always is something
# A full collection takes as long as what clients have compiled is large, so it waits for garbage worth the pause.
GROWTH_WHEN_IDLE, GROWTH_WHEN_BUSY = 2, 4
FEWEST_BLOCKS = 1_000_000  # to measure growth from: about 60 MB


class MemoryTrimmer:
    def __init__(self) -> None:
        gc.freeze()
        gc.set_threshold(*gc.get_threshold()[:2], 2**30)
        self._blocks, self._trimmed_s = sys.getallocatedblocks(), time.perf_counter()

    def when_idle(self) -> None:
        self._tidy(GROWTH_WHEN_IDLE)

    def between_jobs(self) -> None:
        if time.perf_counter() > self._trimmed_s + TRIM_EVERY_S:
            self._tidy(GROWTH_WHEN_BUSY)

    def _tidy(self, growth: float) -> None:
        if sys.getallocatedblocks() > growth * max(self._blocks, FEWEST_BLOCKS):
            gc.collect()
            self._blocks = sys.getallocatedblocks()
        self._blocks = min(self._blocks, sys.getallocatedblocks())
        if platform.libc_ver()[0] == "glibc":  # which would keep 100 MB and more
            ctypes.CDLL(None).malloc_trim(0)
        self._trimmed_s = time.perf_counter()
