"""Where a session leaves what its driver must do outside it: run a handler, or ask a chat endpoint."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import Any

from holovoice.runtime.messages._calls import Unmatched
from holovoice.runtime.messages._events import Command


@dataclass(frozen=True)
class ChatCall:
    messages: list[dict[str, str]]


Call = Command | Unmatched | ChatCall


class CallQueue:
    def __init__(self) -> None:
        self._tickets = count(1)
        self._placed: dict[int, Call | None] = {}  # None cancels one that was taken
        self._receivers: dict[int, Callable[[Any], None]] = {}

    def __bool__(self) -> bool:
        return bool(self._placed)

    def place(self, call: Call, receiver: Callable[[Any], None]) -> int:
        ticket = next(self._tickets)
        self._placed[ticket], self._receivers[ticket] = call, receiver
        return ticket

    def cancel(self, ticket: int) -> None:
        """A command that has fired is handled all the same, but its reply is dropped."""
        if self._receivers.pop(ticket, None) and not isinstance(self._placed.get(ticket), Command):
            self._placed[ticket] = None

    def take(self) -> dict[int, Call | None]:
        """After a tick, so that the client has a command before its handler does."""
        placed, self._placed = self._placed, {}
        return placed

    def deliver(self, ticket: int, outcome: object, *, is_final: bool = True) -> None:
        if receiver := self._receivers.pop(ticket, None) if is_final else self._receivers.get(ticket):
            receiver(outcome)
