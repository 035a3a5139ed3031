"""What SRGS can say and hassil's templates cannot."""

from dataclasses import dataclass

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
