"""Runs users' handlers away from the tick, so that nothing they do can stall it."""

import asyncio
import inspect
import logging
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from copy import deepcopy
from typing import Any

from holovoice.runtime.messages._calls import HandlerOutcome, HandlerReply, Intent, Unmatched
from holovoice.runtime.messages._events import Command, Error

Handler = Callable[[Command], HandlerReply | Awaitable[HandlerReply]]
UnmatchedHandler = Callable[[Unmatched], HandlerReply | Intent | Awaitable[HandlerReply | Intent]]

MAX_RUNNING = 64

log = logging.getLogger(__name__)


class HandlerRunner:
    """Holds the user's handlers, and runs each call in a thread. Coroutines share an event loop of their own."""

    def __init__(self) -> None:
        self.by_intent: dict[str, Handler] = {}
        self.unmatched: UnmatchedHandler | None = None
        self._free_threads = threading.Semaphore(MAX_RUNNING)
        self._lock = threading.Lock()
        self._loop: asyncio.AbstractEventLoop | None = None

    def start(self, command: Command | Unmatched) -> Future[HandlerOutcome]:
        outcome: Future[HandlerOutcome] = Future()
        outcome.set_running_or_notify_cancel()  # a client that leaves does not undo its command
        if self._free_threads.acquire(blocking=False):
            threading.Thread(target=self._run, args=(deepcopy(command), outcome), daemon=True).start()
        else:
            outcome.set_result(Error("handler_failed", f"{MAX_RUNNING} handlers are still running"))
        return outcome

    def _run(self, command: Command | Unmatched, outcome: Future[HandlerOutcome]) -> None:
        name = command.intent if isinstance(command, Command) else "unmatched speech"
        try:
            handler: Any = self.by_intent[name] if isinstance(command, Command) else self.unmatched
            reply = handler(command)
            if inspect.isawaitable(reply):
                reply = asyncio.run_coroutine_threadsafe(_guarded(reply), self._own_loop()).result()
            if not isinstance(reply, HandlerReply if isinstance(command, Command) else HandlerReply | Intent):
                raise TypeError(f"a handler returns the reply as str or Reply, or None, not {type(reply).__name__}")
        except BaseException as error:
            log.exception("The handler for %s failed", name)
            # Its message stays in the log: it may hold what a client should not see.
            outcome.set_result(Error("handler_failed", f"{name}'s handler raised {type(error).__name__}"))
        else:
            outcome.set_result(reply)
        finally:
            self._free_threads.release()

    def _own_loop(self) -> asyncio.AbstractEventLoop:
        with self._lock:
            if self._loop is None:
                self._loop = asyncio.new_event_loop()
                threading.Thread(target=self._loop.run_forever, name="holovoice-handlers", daemon=True).start()
            return self._loop


async def _guarded(reply: Awaitable[HandlerOutcome]) -> HandlerOutcome:
    try:
        return await reply
    except (SystemExit, KeyboardInterrupt) as error:  # these would stop the loop that other handlers need
        raise RuntimeError(repr(error)) from error
