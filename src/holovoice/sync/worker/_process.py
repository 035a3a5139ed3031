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
from holovoice.sync.worker._messages import LENGTH, READY, CancelJob, SubmitJob, WorkerMessage, pack

RETRY_S = 2.0
HANG_S, START_HANG_S = 8, 120  # without a word: with jobs to do, and while it loads its models

# A decoder step reads all its weights, and misses the TLB less with these.
_HUGE_PAGES = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}

# In a group of its own, so that Ctrl-C reaches only the parent, which then closes the pipe.
_DETACHED: dict[str, Any] = {"start_new_session": True}
if sys.platform == "win32":
    _DETACHED = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}

log = logging.getLogger(__name__)


class WorkerProcess:
    def __init__(
        self, module: str, on_output: Callable[[JobOutput], None], on_slice: Callable[[SliceTiming], None]
    ) -> None:
        self._module, self._on_output, self._on_slice = module, on_output, on_slice
        self._setup: object = None
        self._process: asyncio.subprocess.Process | None = None
        self.capabilities: Any = None  # as the worker last told them
        self._is_ready = False
        self._duties: list[asyncio.Task[None]] = []
        self._silent_s = 0
        self._unfinished: dict[int, SubmitJob] = {}
        self._unrepeatable: set[int] = set()  # part was delivered, or it already outlived one worker

    @property
    def is_ready(self) -> bool:
        return self._is_ready

    @property
    def unfinished(self) -> int:
        return len(self._unfinished)

    async def start(self, setup: object) -> None:
        """After `spawn`."""
        self._setup = setup
        await self._set_up()
        self._duties = [asyncio.create_task(each()) for each in (self._supervise, self._watch)]

    async def stop(self) -> None:
        for duty in self._duties:
            duty.cancel()
        await self._reap()

    def send(self, order: WorkerMessage) -> None:
        if isinstance(order, SubmitJob):
            self._unfinished[order.job] = order
        elif isinstance(order, CancelJob):
            self._forget(order.job)
        if self._is_ready:
            self._write(order)

    async def spawn(self) -> None:
        """The process does its imports, and then waits for its setup."""
        self._process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", self._module),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**_HUGE_PAGES, **os.environ, "OPENBLAS_NUM_THREADS": "1"},  # its idle threads would spin
            **_DETACHED,
        )

    async def _set_up(self) -> None:
        self._write(self._setup)
        ready = await self._read()
        if ready is None or ready.error:
            status = await self._reap()
            raise HoloVoiceError(str(ready.error) if ready else f"the worker exited on start with status {status}")
        self._is_ready, self.capabilities = True, ready.value
        for order in self._unfinished.values():
            self._write(order)

    async def _supervise(self) -> None:
        while True:
            while output := await self._read():
                self._deliver(output)
            log.warning("The worker exited with status %s, and is being started again", await self._reap())
            self._fail(list(self._unrepeatable), HoloVoiceError("the worker process died"))
            self._unrepeatable.update(self._unfinished)
            while not self._is_ready:
                try:
                    await self.spawn()
                    await self._set_up()
                except (HoloVoiceError, OSError) as error:
                    log.error("The worker cannot start: %s", error)
                    self._fail(list(self._unfinished), HoloVoiceError(f"the worker cannot start: {error}"))
                    await asyncio.sleep(RETRY_S)

    async def _watch(self) -> None:
        """Seconds are counted as they pass, so that this machine's sleep is no hang."""
        while True:
            await asyncio.sleep(1)
            self._silent_s = self._silent_s + 1 if self._unfinished or not self._is_ready else 0
            if self._silent_s > (HANG_S if self._is_ready else START_HANG_S) and self._process:
                log.warning("The worker has hung for %d s", self._silent_s - 1)
                self._silent_s = 0
                with suppress(ProcessLookupError):
                    self._process.kill()

    def _deliver(self, output: JobOutput) -> None:
        if output.job == READY:
            self.capabilities = output.value
        if output.job not in self._unfinished:
            return
        if output.is_final:
            self._forget(output.job)
        else:
            self._unrepeatable.add(output.job)
        try:
            self._on_output(output)
        except Exception:  # one session's fault must not stop every other's results
            log.exception("A job's output could not be delivered")

    def _fail(self, jobs: list[int], error: Exception) -> None:
        for job in jobs:
            self._deliver(JobOutput(job, error=error))

    def _forget(self, job: int) -> None:
        self._unfinished.pop(job, None)
        self._unrepeatable.discard(job)

    def _write(self, message: object) -> None:
        assert self._process and self._process.stdin
        if not self._process.stdin.is_closing():
            self._process.stdin.write(pack(message))

    async def _read(self) -> JobOutput | None:
        assert self._process and self._process.stdout
        output: JobOutput | None = None
        while output is None:
            try:
                (length,) = LENGTH.unpack(await self._process.stdout.readexactly(LENGTH.size))
                output, slices = pickle.loads(await self._process.stdout.readexactly(length))
            except (asyncio.IncompleteReadError, OSError):
                return None
            self._silent_s = 0
            for each in slices:
                self._on_slice(each)
        return output

    async def _reap(self) -> int | None:
        self._is_ready = False
        if self._process is None:
            return None
        assert self._process.stdin
        self._process.stdin.close()
        with suppress(TimeoutError):
            return await asyncio.wait_for(self._process.wait(), RETRY_S)
        with suppress(ProcessLookupError):
            self._process.kill()
        return await self._process.wait()
