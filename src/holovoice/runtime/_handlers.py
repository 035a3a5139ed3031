"""Run users' handlers away from the tick, so that nothing they do can stall it."""

import asyncio
import inspect
import logging
import threading
from collections.abc import Awaitable, Callable, Mapping, Sequence
from concurrent.futures import Future
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

import msgspec

from holovoice._errors import HoloVoiceError
from holovoice._position import as_position
from holovoice.runtime._events import Command, Error
from holovoice.runtime._requests import Id


@dataclass(frozen=True)
class Reply:
    """A handler's reply that seems to come from `position`: [x, y, z] in metres, in the app's world."""

    text: str
    position: Sequence[float] | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise HoloVoiceError(f"a reply's text must be str, not {type(self.text).__name__}")
        try:
            object.__setattr__(self, "position", None if self.position is None else as_position(self.position))
        except ValueError as error:
            raise HoloVoiceError(str(error)) from None


@dataclass(frozen=True)
class Unmatched:
    """Speech that was meant for the assistant, and fired no command."""

    session: str
    utterance: int
    text: str
    reason: str
    target: Id | None = None


@dataclass(frozen=True)
class Intent:
    """What a handler makes of unmatched speech: one of the vocabulary's intents."""

    name: str
    slots: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        try:
            object.__setattr__(self, "slots", msgspec.json.decode(msgspec.json.encode(self.slots), type=dict))
        except (TypeError, ValueError, msgspec.MsgspecError) as error:
            raise HoloVoiceError(f"an intent's slots must be a dict of what JSON can hold: {error}") from None


Answer = str | Reply | None
Handler = Callable[[Command], Answer | Awaitable[Answer]]
UnmatchedHandler = Callable[[Unmatched], Answer | Intent | Awaitable[Answer | Intent]]
Outcome = Answer | Intent | Error

MAX_RUNNING = 64

log = logging.getLogger(__name__)


class Handlers:
    """Each plain function gets a thread. Coroutines share one event loop, which is not the server's."""

    def __init__(self) -> None:
        self.by_intent: dict[str, Handler] = {}
        self.unmatched: UnmatchedHandler | None = None
        self._room = threading.Semaphore(MAX_RUNNING)
        self._lock = threading.Lock()
        self._loop: asyncio.AbstractEventLoop | None = None

    def start(self, command: Command | Unmatched) -> Future[Outcome]:
        outcome: Future[Outcome] = Future()
        outcome.set_running_or_notify_cancel()  # a client that leaves does not undo its command
        if self._room.acquire(blocking=False):
            threading.Thread(target=self._run, args=(deepcopy(command), outcome), daemon=True).start()
        else:
            outcome.set_result(Error("handler_failed", f"{MAX_RUNNING} handlers are still running"))
        return outcome

    def _run(self, command: Command | Unmatched, outcome: Future[Outcome]) -> None:
        name = command.intent if isinstance(command, Command) else "unmatched speech"
        try:
            handler: Any = self.by_intent[name] if isinstance(command, Command) else self.unmatched
            reply = handler(command)
            if inspect.isawaitable(reply):
                reply = asyncio.run_coroutine_threadsafe(_guarded(reply), self._own_loop()).result()
            if not isinstance(reply, Answer if isinstance(command, Command) else Answer | Intent):
                raise TypeError(f"a handler returns the reply as str or Reply, or None, not {type(reply).__name__}")
        except BaseException as error:
            log.exception("The handler for %s failed", name)
            # Its message stays in the log: it may hold what a client should not see.
            outcome.set_result(Error("handler_failed", f"{name}'s handler raised {type(error).__name__}"))
        else:
            outcome.set_result(reply)
        finally:
            self._room.release()

    def _own_loop(self) -> asyncio.AbstractEventLoop:
        with self._lock:
            if self._loop is None:
                self._loop = asyncio.new_event_loop()
                threading.Thread(target=self._loop.run_forever, name="holovoice-handlers", daemon=True).start()
            return self._loop


async def _guarded(reply: Awaitable[Outcome]) -> Outcome:
    try:
        return await reply
    except (SystemExit, KeyboardInterrupt) as error:  # these would stop the loop that other handlers need
        raise RuntimeError(repr(error)) from error
