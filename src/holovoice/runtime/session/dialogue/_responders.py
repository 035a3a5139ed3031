"""Who outside a session can answer the wearer."""

from collections.abc import Container
from dataclasses import dataclass


@dataclass(frozen=True)
class Responders:
    """The user's handlers and the chat endpoint, as far as a session needs to know of them: whether they exist."""

    handled: Container[str] = ()  # the server's intents whose reply waits for a handler
    takes_unmatched: bool = False  # there is a handler of unmatched speech
    chats: bool = False  # there is a chat endpoint
