"""What CLDR knows of a language other than English, through Babel, which is loaded late because it is slow to load."""

import re
from datetime import date
from decimal import Decimal
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from babel import Locale

# The word for 1 before a noun, its feminine, and how the feminine names of units and currencies look.
_ONE = {
    "de": ("ein", "eine", r".*(e|ung)"),
    "es": ("un", "una", r"(?!día).*(a|ión)"),
    "fr": ("un", "une", r"heure|minute|seconde|livre|tonne|roupie|atmosphère"),
    "it": ("un", "una", r".*a"),
    "pt": ("um", "uma", r"(?!dia|.*grama).*(a|ção)"),
}


@cache
def _locale(language: str) -> "Locale | None":
    from babel import Locale, UnknownLocaleError

    try:
        return Locale.parse(language)
    except (UnknownLocaleError, ValueError):
        return None


@cache
def separators(language: str) -> tuple[str, str]:
    """The decimal separator, and that of thousands."""
    if language == "en" or not (locale := _locale(language)):
        return ".", ","
    from babel.numbers import get_decimal_symbol, get_group_symbol

    return get_decimal_symbol(locale), get_group_symbol(locale)


def with_unit(words: str, count: Decimal, unit: str, per_unit: str, language: str) -> str | None:
    """The words of a number with a CLDR unit in the right plural, or None if the language has no name for the unit."""
    if not (locale := _locale(language)):
        return None
    from babel.units import UnknownUnitError, format_compound_unit, format_unit

    try:
        if per_unit:
            phrase = format_compound_unit(count, unit, denominator_unit=per_unit, format="0", locale=locale)
        else:
            phrase = format_unit(count, unit, format="0", locale=locale)
    except UnknownUnitError:
        return None
    if not phrase or unit in phrase:  # Babel falls back on the unit's identifier, which is English
        return None
    # Some languages put the number inside the name, and some leave it out, as Arabic does with two of anything.
    before, *after = re.split("[0-9]+", phrase, maxsplit=1)
    if not after:
        return phrase if count in (1, 2) and " " not in words else f"{words} {phrase}"
    return f"{before}{_agreeing(words, count, after[0], language)}{after[0]}"


def with_currency(words: str, count: Decimal, code: str, language: str) -> str:
    if not (locale := _locale(language)):
        return f"{words} {code}"
    from babel.numbers import get_currency_name

    name = get_currency_name(code, count, locale)
    return f"{_agreeing(words, count, name, language)} {name}"


def written_date(day: date, language: str, *, has_year: bool) -> str | None:
    """With the month's name. The digits stay, since a voice knows which form they take in a date."""
    if not (locale := _locale(language)):
        return None
    from babel.dates import format_date, format_skeleton

    if has_year:
        return format_date(day, "long", locale)
    return format_skeleton("MMMMd", day, locale=locale)


def _agreeing(words: str, count: Decimal, name: str, language: str) -> str:
    if str(count) != "1" or language not in _ONE or " " in words or not words:
        return words
    masculine, feminine, feminine_names = _ONE[language]
    noun = next(iter(name.split()), "")
    return feminine if re.fullmatch(feminine_names, noun) else masculine
