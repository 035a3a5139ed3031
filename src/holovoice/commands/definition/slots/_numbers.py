"""The `range` slot type."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from hassil.expression import Expression, Sequence

from holovoice.commands.definition._expressions import Digits
from holovoice.commands.definition.slots._base import Continuation, SpelledSlot, optional
from holovoice.commands.language._lexicon import lexicon

MAX_DECIMALS = 6

_UNITS = {"percentage": ("%", "percent"), "temperature": ("°", "degrees", "degree")}


@dataclass(frozen=True)
class NumberRange(SpelledSlot):
    """A slot type that takes a number from a range: whole, decimal or ordinal."""

    whole: range
    tenths: tuple[int, ...] = ()  # those that may follow a whole number, for hassil's `fractions`
    multiplier: float = 1
    kind: str = "number"
    decimals: int = 0
    is_ordinal: bool = False

    def expression(self, language: str) -> Expression:
        width = len(str(max(-self.whole[0], self.whole[-1])))
        digits = Digits(width, "ordinal" if self.is_ordinal else "real")
        return Sequence([digits, optional(*_UNITS[self.kind])]) if self.kind in _UNITS else digits

    def value(self, written: str, language: str) -> float | None:
        number = parse_number(written, language)
        if number is None or not self._holds(number):
            return None
        return plain_number(float(number) * self.multiplier)

    def continuation(self, written: str, language: str) -> Continuation:
        number = parse_number(written, language) or Decimal(0)
        places = self.decimals or (1 if self.tenths else 0)
        if self.is_ordinal:
            return Continuation.NONE
        if point := re.search("[.,]([\\d _]*)$", written):
            return Continuation.WORDS if len(re.findall(r"\d", point[1])) < places else Continuation.NONE
        size = abs(int(number))
        largest = -self.whole[0] if number < 0 else self.whole[-1]
        if size >= largest:
            return Continuation.NONE
        if places or (size and size % 100 == 0):  # "twelve ... point five", "one hundred ... and five"
            return Continuation.VALUE
        may_get_units = size >= 20 and size % 10 == 0
        may_get_digits = largest >= 100 and 0 < size * 10 <= largest
        return Continuation.WORDS if may_get_units or may_get_digits else Continuation.NONE

    @property
    def description(self) -> str:
        step = Decimal(1).scaleb(-self.decimals) if self.decimals else {(): 0, (5,): 0.5}.get(self.tenths, 0.1)
        step = step or (self.whole.step if self.whole.step > 1 else 0)
        return f"from {self.whole[0]} to {self.whole[-1]}" + (f" in steps of {step}" if step else "")

    @property
    def example(self) -> str:
        number = self.whole[len(self.whole) // 4]
        return with_ordinal_suffix(number) if self.is_ordinal else str(number)

    def may_correct(self, earlier: str, written: str) -> bool:
        """After "twelve point five", "point six" does not mean 0.6."""
        return written[:1] not in ".," or re.match(r"[-+]?[ _]?[1-9]", earlier) is None

    def values(self) -> Iterator[float]:
        return (plain_number(number * self.multiplier) for number in self.whole)

    def _holds(self, number: Decimal) -> bool:
        if not self.whole[0] <= number <= self.whole[-1]:
            return False
        if self.decimals:
            return number == round(number, self.decimals)
        return abs(number) % 1 * 10 in (0, *self.tenths) and int(number) in self.whole


def parse_number(written: str, language: str) -> Decimal | None:
    """None unless it is surely one number.

    `written` is as `Digits` leaves it. Before a group of digits stands "_" if it was in words, "~" for a hyphen, and
    otherwise a space or its punctuation.
    """
    if (span := re.fullmatch(r"[ _]?(\d+)~(\d+)", written)) and int(span[1]) < int(span[2]):
        return None  # "5-10" may be "five to ten"
    written = re.sub(r"(?<=\d) 0(?=[.,])", "", written)  # Whisper writes "twelve ... point five" as "12, 0.5"
    is_grouped = re.search(rf"\d{re.escape(lexicon(language).group_mark)}\d{{3}}$", written)
    text = re.sub("[ _~]", "", written).replace(",", ".")
    return Decimal(text) if re.fullmatch(r"[-+]?\d*\.?\d+", text) and not is_grouped else None


def plain_number(number: float) -> float:
    """Without the noise of binary fractions, and as an integer where it is one."""
    number = round(number, 9)
    return int(number) if number == int(number) else number


def with_ordinal_suffix(number: int) -> str:
    suffix = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{suffix}"
