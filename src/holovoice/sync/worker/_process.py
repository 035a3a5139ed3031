"""The parent's side of the worker process, which is started again if it dies or hangs."""

import asyncio
import logging
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from holovoice._errors import HoloVoiceError
from holovoice.sync.scheduler._job import JobOutput, SliceTiming
from holovoice.sync.worker._messages import CAPABILITIES_JOB, LENGTH_PREFIX, CancelJob, SubmitJob, WorkerMessage, pack

RESTART_RETRY_S = 2.0
EXIT_TIMEOUT_S = 2.0

# A worker that sends nothing for this long has hung: with jobs to do, and while it loads its models.
HANG_TIMEOUT_S = 8
START_TIMEOUT_S = 120

# A decoder step reads all its weights, and misses the TLB less with these.
_HUGE_PAGES = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}

# So that Ctrl-C reaches only the parent, which then closes the pipe.
_OWN_PROCESS_GROUP: dict[str, Any] = {"start_new_session": True}
if sys.platform == "win32":
    _OWN_PROCESS_GROUP = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}

log = logging.getLogger(__name__)


class WorkerProcess:
    """Starts and supervises the inference subprocess, sends it jobs, and hands on their outputs.

    Call `spawn`, and then `start`. If the process dies or hangs, a new one is started and given the unfinished jobs.
    """

    def __init__(
        self, module: str, on_output: Callable[[JobOutput], None], on_slice: Callable[[SliceTiming], None]
    ) -> None:
        self._module = module
        self._on_output = on_output
        self._on_slice = on_slice
        self._setup: object = None
        self._process: asyncio.subprocess.Process | None = None
        self.capabilities: Any = None  # as the worker last told them
        self._is_ready = False
        self._tasks: list[asyncio.Task[None]] = []
        self._silent_s = 0
        self._unfinished: dict[int, SubmitJob] = {}
        self._not_retryable: set[int] = set()  # jobs that delivered a part, or have already outlived one worker

    @property
    def is_ready(self) -> bool:
        return self._is_ready

    @property
    def unfinished(self) -> int:
        """How many jobs are waiting or running."""
        return len(self._unfinished)

    async def spawn(self) -> None:
        """Start the process, which does its imports and then waits for its setup."""
        command = [sys.executable, "-P", "-m", self._module]
        self._process = await asyncio.create_subprocess_exec(
            *command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**_HUGE_PAGES, **os.environ, "OPENBLAS_NUM_THREADS": "1"},  # its idle threads would spin
            **_OWN_PROCESS_GROUP,
        )

    async def start(self, setup: object) -> None:
        """Send the spawned process its setup, wait until it is ready, and begin to supervise it."""
        self._setup = setup
        await self._handshake()
        self._tasks = [asyncio.create_task(self._supervise()), asyncio.create_task(self._watchdog())]

    async def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        await self._reap()

    def send(self, message: WorkerMessage) -> None:
        if isinstance(message, SubmitJob):
            self._unfinished[message.job] = message
        elif isinstance(message, CancelJob):
            self._forget(message.job)
        if self._is_ready:
            self._write(message)

    async def _handshake(self) -> None:
        self._write(self._setup)
        ready = await self._read()
        if ready is None or ready.error:
            status = await self._reap()
            raise HoloVoiceError(str(ready.error) if ready else f"the worker exited on start with status {status}")
        self._is_ready = True
        self.capabilities = ready.value
        for submission in self._unfinished.values():
            self._write(submission)

    async def _supervise(self) -> None:
        while True:
            while output := await self._read():
                self._deliver(output)
            status = await self._reap()
            log.warning("The worker exited with status %s, and is being started again", status)
            self._fail(list(self._not_retryable), HoloVoiceError("the worker process died"))
            self._not_retryable.update(self._unfinished)
            await self._restart()

    async def _restart(self) -> None:
        while not self._is_ready:
            try:
                await self.spawn()
                await self._handshake()
            except (HoloVoiceError, OSError) as error:
                log.error("The worker cannot start: %s", error)
                self._fail(list(self._unfinished), HoloVoiceError(f"the worker cannot start: {error}"))
                await asyncio.sleep(RESTART_RETRY_S)

    async def _watchdog(self) -> None:
        """Kill a worker that has hung. Seconds are counted as they pass, so that this machine's sleep is no hang."""
        while True:
            await asyncio.sleep(1)
            if self._unfinished or not self._is_ready:
                self._silent_s += 1
            else:
                self._silent_s = 0
            timeout_s = HANG_TIMEOUT_S if self._is_ready else START_TIMEOUT_S
            if self._silent_s > timeout_s and self._process:
                log.warning("The worker has hung for %d s", self._silent_s - 1)
                self._silent_s = 0
                with suppress(ProcessLookupError):
                    self._process.kill()

    def _deliver(self, output: JobOutput) -> None:
        if output.job == CAPABILITIES_JOB:
            self.capabilities = output.value
        if output.job not in self._unfinished:
            return
        if output.is_final:
            self._forget(output.job)
        else:
            self._not_retryable.add(output.job)
        try:
            self._on_output(output)
        except Exception:  # one session's fault must not stop every other's results
            log.exception("A job's output could not be delivered")

    def _fail(self, jobs: list[int], error: Exception) -> None:
        for job in jobs:
            self._deliver(JobOutput(job, error=error))

    def _forget(self, job: int) -> None:
        self._unfinished.pop(job, None)
        self._not_retryable.discard(job)

    def _write(self, message: object) -> None:
        assert self._process and self._process.stdin
        if not self._process.stdin.is_closing():
            self._process.stdin.write(pack(message))

    async def _read(self) -> JobOutput | None:
        """The worker's next output, or None once it has gone. Slice timings are handed on as they come."""
        assert self._process and self._process.stdout
        output: JobOutput | None = None
        while output is None:
            try:
                (length,) = LENGTH_PREFIX.unpack(await self._process.stdout.readexactly(LENGTH_PREFIX.size))
                output, timings = pickle.loads(await self._process.stdout.readexactly(length))
            except (asyncio.IncompleteReadError, OSError):
                return None
            self._silent_s = 0
            for timing in timings:
                self._on_slice(timing)
        return output

    async def _reap(self) -> int | None:
        """Close the worker's input, kill it if that does not end it, and return its exit status."""
        self._is_ready = False
        if self._process is None:
            return None
        assert self._process.stdin
        self._process.stdin.close()
        with suppress(TimeoutError):
            return await asyncio.wait_for(self._process.wait(), EXIT_TIMEOUT_S)
        with suppress(ProcessLookupError):
            self._process.kill()
        return await self._process.wait()
