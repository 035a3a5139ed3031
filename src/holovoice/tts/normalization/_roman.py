"""The rule for Roman numerals in English."""

import re

from holovoice.tts.normalization._numbers import integer, ordinal
from holovoice.tts.normalization._rule import WORD_END, Rule, text_after, word_before

_VALUES = {"I": 1, "V": 5, "X": 10, "L": 50}
_HEADINGS = "annex|appendix|category|chapter|class|division|grade|level|phase|section|stage|tier|type|volume|war"
_HEADING = re.compile(_HEADINGS, re.IGNORECASE)
# These often come before the pronoun, as in "the part I need".
_LABEL = re.compile(f"{_HEADINGS}|act|book|figure|gen|group|mark|mk|part|series|step|table|title|zone", re.IGNORECASE)
_MONARCH = re.compile(
    "Alexander|Benedict|Catherine|Charles|Edward|Elizabeth|Frederick|George|Henry|James|John|Leo|Louis|Mary|Napoleon"
    "|Nicholas|Paul|Peter|Philip|Pius|Richard|William"
)
_NOT_AFTER_PRONOUN = re.compile(r"$|[.,;:!?)/\u2013-]| (?:is|has|of|and|or|to|through)\b")
_ALSO_LETTERS = ("I", "V", "X", "IV", "VI", "XI", "XX", "XXX")


def _roman(match: re.Match[str], language: str) -> str | None:
    numeral = match[0]
    before = word_before(match)
    if numeral in ("X", "L", "XL") or (numeral == "I" and _is_pronoun(match, before)):
        return None
    if _MONARCH.fullmatch(before):
        return f"the {ordinal(_value(numeral))}"
    is_certain = numeral not in _ALSO_LETTERS and "L" not in numeral
    return integer(_value(numeral), language) if is_certain or _LABEL.fullmatch(before) else None


def _is_pronoun(match: re.Match[str], before: str) -> bool:
    if match.string[match.start() - 2 : match.start()] == ": ":
        return not re.match(r"$|[.,]", text_after(match))
    is_heading = before.istitle() and _HEADING.fullmatch(before)
    return not is_heading and not _NOT_AFTER_PRONOUN.match(text_after(match))


def _value(numeral: str) -> int:
    values = [_VALUES[letter] for letter in numeral]
    return sum(-value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True))


# Up to 89: numerals with C, D or M are nearly always words or initials, such as "MIX" and "DC".
ROMAN_RULE = Rule(
    re.compile(rf"(?=[IVXL])(?:XL|L?X{{0,3}})(?:IX|IV|V?I{{0,3}})(?<=[IVXL]){WORD_END}(?!['\u2019][^s]|[-./][0-9]|/O)"),
    _roman,
)
