"""The rules for signs and operators."""

import re
import unicodedata

from holovoice.tts.normalization._numbers import FRACTION_SIGN, integer, minus
from holovoice.tts.normalization._rule import ALPHANUMERIC, DASH, Rule, text_after, text_before, word_before
from holovoice.tts.normalization._signs import range_word, sign_name
from holovoice.tts.normalization._units import UNIT_PATTERN

_SPELLINGS = {"+/-": "±", "+-": "±", "+/\u2212": "±", "<=": "≤", ">=": "≥", "!=": "≠", "==": "=", "~": "≈", "№": "#"}
_NUMBER = rf"(?:[$€£¥₹]?\.?[0-9]|{FRACTION_SIGN})"
_END_OF_QUANTITY = rf"(?:{ALPHANUMERIC}|[%°\"²³\u2033])"
_LENGTH = re.compile(rf" ?[0-9./]+(?: ?[x\u00d7] ?[0-9./]+)? ?{UNIT_PATTERN}")
_LENGTH_UNIT = re.compile(r"(?:m|in|ft|[\"\u2033])$")
_POWERS = {"2": "squared", "3": "cubed"}


def _sign(match: re.Match[str], language: str) -> str:
    return sign_name(_SPELLINGS.get(match[0], match[0]), language)


def _times(match: re.Match[str], language: str) -> str:
    """The sides of something are "ten by twenty"."""
    measure = _LENGTH.match(text_after(match))
    has_sides = (measure and _LENGTH_UNIT.search(measure[0])) or re.fullmatch(r"[0-9]x[0-9]", _surroundings(match))
    if language == "en" and has_sides:
        return "by"
    name = sign_name("*", language)
    return match[0] if name == "*" else name


def _surroundings(match: re.Match[str]) -> str:
    return text_before(match)[-1:] + match[0] + text_after(match)[:1]


def _power(match: re.Match[str], language: str) -> str | None:
    if language != "en":
        return None
    exponent = unicodedata.normalize("NFKC", match[0]).lstrip("^").replace("\N{MINUS SIGN}", "-")
    return _POWERS.get(exponent) or f"to the power of {integer(int(exponent), language)}"


def _spaced_minus(match: re.Match[str], language: str) -> str | None:
    """A dash between spaces is a pause, except where a value is due."""
    is_value_due = language == "en" and word_before(match) in ("about", "at", "by", "from", "is", "of", "to", "was")
    return minus(language) if is_value_due else None


def _arrow(match: re.Match[str], language: str) -> str:
    return sign_name("→", language) if language == "en" else "→"


def _english(pattern: str, words: str) -> Rule:
    return Rule(re.compile(pattern), lambda match, language: words if language == "en" else None)


SYMBOL_RULES = [
    Rule(re.compile(r"[-=]{1,2}>|→"), _arrow),
    Rule(
        re.compile(rf"\+/[-\u2212]|\+-|[<>!=]=|[+±<>≤≥=≠≈÷&№]|[#~](?= ?[-+]?(?:{_NUMBER}|[\U000f0001-\U000ffffd]))"),
        _sign,
    ),
    # Rules for quantities leave the dash of "5 mm-10 mm" and "9:00-17:00".
    Rule(re.compile(rf"(?<={_END_OF_QUANTITY}){DASH}(?=-?{_NUMBER})"), lambda match, language: range_word(language)),
    Rule(re.compile(rf"(?<=:[0-9]{{2}} ){DASH}(?= [0-9]{{1,2}}:)"), lambda match, language: range_word(language)),
    Rule(re.compile(rf"\u2212|{DASH}(?={_NUMBER})|(?<== )-(?= ?\w)"), lambda match, language: minus(language)),
    Rule(re.compile(rf"{DASH}(?= {_NUMBER})"), _spaced_minus),
    Rule(re.compile(r"\u00d7|(?<=[0-9\"])x(?=[0-9]|\b)|(?<=[\w\"] )[x*](?= [0-9])|(?<=[0-9])\*(?=[0-9])"), _times),
    Rule(re.compile(r"(?<=[0-9])/(?=[0-9])"), _sign),
    Rule(re.compile(r"\^-?[0-9]{1,3}(?![0-9]|\.[0-9])|⁻?[⁰¹²³⁴-⁹]{1,3}"), _power),
    Rule(re.compile(r"_+"), lambda match, language: " "),
    _english(r"(?<=[0-9]):(?=[0-9])", "to"),
    _english(r"\^", "to the power of"),
    _english(r"[Ø\u2300](?= ?[0-9])", "diameter"),
    _english(r"(?<=[0-9])¢", "cents"),
    _english("@", "at"),
    _english("§", "section"),
    _english("√", "the square root of"),
]
