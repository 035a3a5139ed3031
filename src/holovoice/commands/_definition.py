"""A vocabulary as its author defined it, whatever the file's format."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from hassil.expression import Expression, ListReference

from holovoice._position import Position

STRICTNESS = {"low": 0.2, "medium": 0.5, "high": 0.8}  # the least confidence that fires a command


class Mistake(Exception):
    """Something wrong at a line of a vocabulary. The loader adds the file's name."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line = line


@dataclass(frozen=True)
class Template:
    expression: Expression
    line: int


@dataclass(frozen=True, eq=False)
class ValueList:
    values: tuple[tuple[Template, Any], ...]  # what is said, and what the slot gets


@dataclass(frozen=True)
class NumberRange:
    values: range
    tenths: tuple[int, ...] = ()
    multiplier: float = 1
    kind: str = "number"


@dataclass(frozen=True, eq=False)
class Scope:
    rules: Mapping[str, Template]
    lists: Mapping[str, ValueList | NumberRange]

    def find_list(self, reference: ListReference) -> ValueList | NumberRange | None:
        if bounds := reference.get_inline_range():
            return NumberRange(range(bounds[0], bounds[1] + 1, bounds[2] or 1))
        return self.lists.get(reference.list_name)


@dataclass(frozen=True)
class Block:
    """Sentences of one intent that share their fixed slots and their response."""

    intent: str
    sentences: tuple[Template, ...]
    scope: Scope
    slots: Mapping[str, Any]
    response: str
    response_line: int
    strictness: float
    is_urgent: bool = False
    reply_position: Position | None = None


@dataclass(frozen=True)
class Definition:
    language: str
    blocks: tuple[Block, ...]
    skip_words: tuple[str, ...]
    spoken_forms: Mapping[str, tuple[str, ...]]
