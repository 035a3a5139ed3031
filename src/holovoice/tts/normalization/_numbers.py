"""Numerals in words: integers, decimals and fractions."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from unicode_rbnf import FormatPurpose
from unicode_rbnf.engine import RbnfError

from holovoice.commands.language._number_words import in_words
from holovoice.tts.normalization._locale import separators
from holovoice.tts.normalization._rule import SPACE
from holovoice.tts.normalization._signs import sign_name

MAX_DIGITS = 12  # of a number that is read as one
MAX_UNGROUPED_DIGITS = 9  # any more without separators are a serial or telephone number

FRACTION_SIGN = r"[¼-¾\u2150-\u215e]"
_FRACTION = rf"(?<![0-9]/)[1-9][0-9]?[/\u2044](?:[2-9]|10|12|16|32|64|100)(?![0-9]|[/.,][0-9])|{FRACTION_SIGN}"
_FRACTION_PARTS = re.compile(r"(?:([0-9]+)\D)?([0-9]+)[/\u2044]([0-9]+)")
_DENOMINATORS = {2: ("half", "halves"), 4: ("quarter", "quarters"), 100: ("hundredth", "hundredths")}


@dataclass(frozen=True)
class Number:
    """A numeral's words and value."""

    words: str
    value: Decimal  # with the decimal places as written, on which plurals depend
    is_fraction: bool = False


def integer(value: int, language: str, purpose: FormatPurpose = FormatPurpose.CARDINAL) -> str:
    """The digits themselves in a language that has no rules."""
    if value == 0 and language in ("zh", "yue"):
        return "零"  # the rules give the written zero, which voices do not all know
    return _by_rules(value, language, purpose) or str(value)


def ordinal(value: int) -> str:
    return integer(value, "en", FormatPurpose.ORDINAL)


def year(value: int) -> str:
    return integer(value, "en", FormatPurpose.YEAR)


def digit_by_digit(digits: str, language: str) -> str:
    return " ".join(integer(int(digit), language) for digit in digits)


def minus(language: str) -> str:
    five = integer(5, language)
    negative = _by_rules(-5, language)
    return negative.removesuffix(five).strip() if negative.endswith(five) else "\N{MINUS SIGN}"


@cache
def numeral_pattern(language: str) -> str:
    """It never gives back a digit, so that no rule can read just the start of a number."""
    point = "[.,]" if separators(language)[0] == "," else r"\."
    whole = rf"{_grouped_pattern(language)}|[0-9]{{1,{MAX_DIGITS}}}"
    decimal = rf"(?:{whole})(?:{point}[0-9]{{1,20}})?|(?<![\w.])\.[0-9]{{1,20}}"
    mixed = rf"[1-9][0-9]{{0,2}}(?:(?:{SPACE}|-)(?:{_FRACTION})|{FRACTION_SIGN})"
    return f"(?>{mixed}|{_FRACTION}|{decimal})"


def read_numeral(numeral: str, language: str, *, is_measure: bool = False) -> Number:
    """Read what `numeral_pattern` matched. A measure has a unit, and so is surely no code and no score."""
    if re.fullmatch(FRACTION_SIGN, numeral[-1]):
        numeral = f"{numeral[:-1].rstrip('-').strip()} {unicodedata.normalize('NFKC', numeral[-1])}".strip()
        is_measure = True
    if parts := _FRACTION_PARTS.fullmatch(numeral):
        return _fraction(int(parts[1] or 0), int(parts[2]), int(parts[3]), language, is_measure)
    if grouped := re.match(_grouped_pattern(language), numeral):
        return _decimal(re.sub(r"\D", "", grouped[0]), numeral[grouped.end() + 1 :], language, MAX_DIGITS)
    whole, _, places = numeral.replace(",", ".").partition(".")
    return _decimal(whole, places, language, MAX_DIGITS if is_measure else MAX_UNGROUPED_DIGITS)


def read_value(value: Decimal, language: str) -> Number:
    whole, _, places = f"{value.normalize():f}".partition(".")
    return _decimal(whole, places, language, MAX_DIGITS)


@cache
def _grouped_pattern(language: str) -> str:
    group = separators(language)[1]
    separator = SPACE if group.isspace() else rf"[{re.escape(group)}\u00a0\u2009\u202f]"
    in_threes = rf"[1-9][0-9]{{0,2}}(?:{separator}[0-9]{{3}}){{1,6}}"
    in_lakhs = r"|[1-9][0-9]?(?:,[0-9]{2}){1,3},[0-9]{3}" if group == "," else ""
    return f"(?:{in_threes}{in_lakhs})(?![0-9])"


def _decimal(whole: str, places: str, language: str, max_digits: int) -> Number:
    value = Decimal(f"{whole or 0}.{places}")
    if len(whole) > max_digits or whole.startswith("0"):
        words = digit_by_digit(whole, language)
    else:
        words = integer(int(whole or 0), language)
    if not places:
        return Number(words, value)
    if point := _point(language):
        return Number(f"{words} {point} {digit_by_digit(places, language)}", value)
    return Number(f"{whole or 0}{separators(language)[0]}{places}", value)


@cache
def _point(language: str) -> str:
    """The word between the fives of 5.5. Empty where decimals are said otherwise, which the library gets wrong."""
    five = re.escape(integer(5, language))
    found = re.fullmatch(f"{five}(.+){five}", _by_rules(5.5, language))
    return found[1].strip() if found and re.search(r"\w", found[1]) else ""


def _fraction(whole: int, numerator: int, denominator: int, language: str, is_measure: bool) -> Number:
    value = whole + Decimal(numerator) / denominator
    is_proper = numerator < denominator
    if language == "en" and is_proper:
        singular, plural = _DENOMINATORS.get(denominator) or (ordinal(denominator), f"{ordinal(denominator)}s")
        words = f"{integer(numerator, 'en')} {singular if numerator == 1 else plural}"
        if whole:
            words = f"{integer(whole, 'en')} and {'a half' if words == 'one half' else words}"
        return Number(words, value, is_fraction=True)
    if is_proper and (whole or is_measure) and denominator in (2, 4, 5, 8, 10):
        return read_value(value, language)  # CLDR has no words for fractions, but these are exact as decimals
    words = f"{integer(numerator, language)} {sign_name('/', language)} {integer(denominator, language)}"
    return Number(f"{integer(whole, language)}, {words}" if whole else words, value)


def _by_rules(value: float, language: str, purpose: FormatPurpose = FormatPurpose.CARDINAL) -> str:
    try:
        return next(iter(in_words(value, language, purpose)), "")
    except RbnfError:  # some languages' rules have gaps
        return ""
