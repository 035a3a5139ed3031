"""What SRGS can say and hassil's templates cannot."""

from dataclasses import dataclass

from hassil.expression import Expression

from holovoice.commands.grammar._network import Effect


@dataclass
class Repeat(Expression):
    item: Expression
    least: int
    most: int | None


@dataclass
class Mark(Expression):
    """Reads nothing, and leaves an effect in the sentence's reading."""

    effect: Effect


@dataclass
class Garbage(Expression):
    """Any words, or none. They are dropped."""
