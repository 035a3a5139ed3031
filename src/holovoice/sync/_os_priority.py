"""Ask the system for cores and priority. Whatever it refuses is done without."""

import ctypes
import os
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import psutil

T = TypeVar("T")

_NICE = -10
_STARVED_S, _RESPITE_S = 0.1, 5.0

# From Windows' headers.
_THIS_PROCESS, _THIS_THREAD = ctypes.c_void_p(-1), ctypes.c_void_p(-2)
_PRIORITY_IDLE, _PRIORITY_HIGHEST = -15, 2
_POWER_THROTTLING, _EXECUTION_SPEED, _IGNORE_TIMER_RESOLUTION = 4, 0x1, 0x4


def pin_to_cores(threads: int) -> None:
    """Keep this thread, and those that it starts, on the same cores, where the weights are in cache."""
    with suppress(AttributeError, psutil.Error, OSError):  # macOS has no affinity
        process = psutil.Process()
        allowed = process.cpu_affinity()
        # Core 0 takes the interrupts, neighbours often share a core, and the last are often efficiency cores.
        spread = allowed[2::2]
        process.cpu_affinity(spread[:threads] if len(spread) >= threads else allowed[-threads:])


def disable_power_throttling() -> None:
    """Opt out of Windows' power throttling, which slows a process with no window and coarsens its timers."""
    if sys.platform != "win32":
        return
    for controlled in (_EXECUTION_SPEED | _IGNORE_TIMER_RESOLUTION, _EXECUTION_SPEED):  # Windows 10 has only one
        state = (ctypes.c_ulong * 3)(1, controlled, 0)  # its version, what it controls, and which of those are on
        if ctypes.windll.kernel32.SetProcessInformation(_THIS_PROCESS, _POWER_THROTTLING, state, ctypes.sizeof(state)):
            return


def raise_thread_priority() -> None:
    """For a thread that does little, and must do it on time. What it starts later does not inherit this."""
    if sys.platform == "win32":
        ctypes.windll.kernel32.SetThreadPriority(_THIS_THREAD, _PRIORITY_HIGHEST)
    elif sys.platform == "linux":
        with suppress(OSError):  # it takes CAP_SYS_NICE, or a limit that allows it
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), _NICE)
            os.sched_setscheduler(0, os.SCHED_OTHER | os.SCHED_RESET_ON_FORK, os.sched_param(0))


def demote_thread() -> None:
    if sys.platform == "win32":
        ctypes.windll.kernel32.SetThreadPriority(_THIS_THREAD, _PRIORITY_IDLE)
    elif sys.platform == "linux":
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))


class IdlePriorityRunner:
    """Runs work where anything else pre-empts it. That is a thread of its own, since Linux lets none back up."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "holovoice-background", demote_thread)
        self._gives_way = False
        self._starved_until_s = 0.0
        self.used_ns = 0  # by the latest work, without the time for which it was pre-empted

    @property
    def _is_starved(self) -> bool:
        return time.perf_counter() < self._starved_until_s

    def give_way(self, is_wanted: bool) -> None:
        """Linux shares the cores between sessions before it looks at their threads, and the worker has its own."""
        is_wanted = is_wanted and not self._is_starved
        if sys.platform == "linux" and is_wanted != self._gives_way and os.getsid(0) == os.getpid():
            with suppress(OSError):  # it may be too soon after the last change, and is then tried again
                Path("/proc/self/autogroup").write_text("19" if is_wanted else "0")
                self._gives_way = is_wanted

    def run(self, work: Callable[[], T]) -> T:
        """Where something else takes all the cores, the lowest priority would get nothing, and is set aside."""
        began, began_s = time.process_time_ns(), time.perf_counter()
        try:
            return work() if self._is_starved else self._thread.submit(work).result()
        finally:
            self.used_ns = time.process_time_ns() - began
            if time.perf_counter() - began_s > _STARVED_S + 4 * self.used_ns / 1e9:
                self._starved_until_s = time.perf_counter() + _RESPITE_S
