"""What SRGS and the slot types can say, and hassil's templates cannot."""

from dataclasses import dataclass
from typing import Literal

from hassil.expression import Expression

from holovoice.commands.definition._effects import Effect


@dataclass
class Repeat(Expression):
    """A part of a sentence that is said between `least` and `most` times."""

    item: Expression
    least: int
    most: int | None


@dataclass
class Mark(Expression):
    """A point in a sentence that reads no words, and leaves an effect, such as an SRGS tag, in its parse."""

    effect: Effect


@dataclass
class Garbage(Expression):
    """A part of a sentence that takes any words, or none, and drops them: SRGS's GARBAGE rule."""


@dataclass
class Digits(Expression):
    """A part of a sentence that reads a number of up to `width` digits, and writes it down."""

    width: int
    # A real number may have a sign and decimals, and a padded one has all its digits.
    form: Literal["real", "whole", "padded", "ordinal"]


@dataclass
class Verbatim(Expression):
    """A part of a sentence that reads just this spelling, and none of the others that it would have in a template."""

    spelling: str
