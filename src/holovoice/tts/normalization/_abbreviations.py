"""The rules for English abbreviations."""

import re

from holovoice.tts.normalization._codes import LETTER_A
from holovoice.tts.normalization._rule import WORD_END, Rule, final_stop

_ANYWHERE = {
    "approx.": "approximately",
    "approx": "approximately",
    "e.g.": "for example",
    "i.e.": "that is",
    "etc.": "et cetera",
    "vs.": "versus",
    "vs": "versus",
    "incl.": "including",
    "excl.": "excluding",
    "qty.": "quantity",
    "qty": "quantity",
    "w/o": "without",
}
_BEFORE_NUMBER = {
    "ca.": "about",
    "dia.": "diameter",
    "fig.": "figure",
    "max.": "maximum",
    "min.": "minimum",
    "ref.": "reference",
    "rev.": "revision",
    "vol.": "volume",
}


def _any_of(abbreviations: dict[str, str]) -> str:
    return "|".join(f"[{each[0]}{each[0].upper()}]{re.escape(each[1:])}" for each in abbreviations)


def _abbreviation(match: re.Match[str], language: str) -> str:
    return (_ANYWHERE | _BEFORE_NUMBER)[match[0].lower()] + final_stop(match)


ABBREVIATION_RULES = [
    Rule(re.compile(rf"(?:{_any_of(_ANYWHERE)})(?:(?<=\.)|{WORD_END})"), _abbreviation),
    Rule(re.compile(rf"(?:{_any_of(_BEFORE_NUMBER)})(?= ?[-+$€£]?[0-9])"), _abbreviation),
    # At the start of a sentence, "No." is an answer.
    Rule(re.compile(r"(?<=\w )[Nn]o\.(?= ?[0-9\U000f0001-\U000ffffd])"), lambda match, language: "number"),
    # In mid-sentence, as in "Bay A is clear", a capital A is no article.
    Rule(re.compile(r"(?<=[a-z] )A(?= [a-z0-9])"), lambda match, language: LETTER_A),
]
