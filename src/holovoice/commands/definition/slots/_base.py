"""What every spelled-out slot type has, and the pieces from which its expression is built."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from enum import IntEnum
from typing import Any

from hassil.expression import Alternative, Expression, Sequence, TextChunk

from holovoice.commands.definition._expressions import Mark


class Continuation(IntEnum):
    """What may still follow a whole command, which sets how long it is held."""

    NONE = 0
    WORDS = 1  # "move left" may get a distance
    VALUE = 2  # a number or a code may be unfinished, and people pause inside those


class SpelledSlot(ABC):
    """A slot type whose words are written down as a short text, such as "-1.25" or "A7-42B", and then converted."""

    is_code = False  # its value is read back character by character
    languages: tuple[str, ...] = ()  # if it works only in some

    @abstractmethod
    def expression(self, language: str) -> Expression:
        """What may be said. It may take more than `value` does, so that a wrong value is refused and not bent."""

    @abstractmethod
    def value(self, written: str, language: str) -> Any:
        """None if it is not one of this slot's values."""

    @property
    @abstractmethod
    def description(self) -> str:
        """Its values in a few words, such as "from 1 to 360"."""

    @property
    @abstractmethod
    def example(self) -> str:
        """Words that give one of its values."""

    def continuation(self, written: str, language: str) -> Continuation:
        """Whether the number at its end may be unfinished. Its expression shows what other words may follow."""
        return Continuation.NONE

    def may_correct(self, earlier: str, written: str) -> bool:
        """Whether this can replace a value that was said before it. One that has only some of its parts cannot."""
        return True

    def values(self) -> Iterator[Any]:
        """All of them, where they can be listed."""
        return iter(())


def words(*items: Expression | str) -> Expression:
    """These in a row, with a space between each two."""
    spaced = (part for item in items for part in (TextChunk(" "), _expression(item)))
    return Sequence(list(spaced)[1:])


def one_of(*items: Expression | str) -> Expression:
    return Alternative(list(map(_expression, items)))


def optional(*items: Expression | str) -> Expression:
    return Alternative([*map(_expression, items), TextChunk("")], is_optional=True)


def writing(text: str, said: Expression | str = "") -> Expression:
    """Write `text` down, and then read `said`."""
    return Sequence([Mark(("write", text)), _expression(said)])


def _expression(item: Expression | str) -> Expression:
    return TextChunk(item) if isinstance(item, str) else item
