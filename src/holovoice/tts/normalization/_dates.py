"""The rules for dates and times of day."""

import re
from datetime import date

from holovoice.tts.normalization._codes import spell
from holovoice.tts.normalization._locale import written_date
from holovoice.tts.normalization._numbers import integer, ordinal, year
from holovoice.tts.normalization._rule import (
    DASH,
    SPACE,
    WORD_END,
    Rule,
    as_written,
    final_stop,
    text_after,
    text_before,
    word_before,
)
from holovoice.tts.normalization._signs import range_word
from holovoice.tts.normalization._units import UNIT_PATTERN

_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_LEAP_YEAR = 2000  # in which every day without a year exists
_BEFORE_RATIO = ("ratio", "scale", "mix", "dilute")
_BEFORE_YEAR = ("in", "since", "until", "year", "before", "after")

_MONTH = rf"(?P<month>{'|'.join(_MONTHS)}|(?:Sept|{'|'.join(name[:3] for name in _MONTHS)})(?:\.(?= [0-9]))?)"
_DAY = r"(?P<day>3[01]|[12][0-9]|0?[1-9])(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)[0-9]{2})"
_NUMBER_END = rf"{WORD_END}(?![-.,:/][0-9]|{SPACE}?(?!in\b|['\"]){UNIT_PATTERN}{WORD_END})"
_HALF_OF_DAY = rf"{SPACE}?(?P<half>[apAP])(?:\.[mM]\.?|[mM]){WORD_END}"
_HOUR = r"(?P<hour>2[0-4]|[01]?[0-9])"


def _iso_date(match: re.Match[str], language: str) -> str | None:
    try:
        day = date(int(match["year"] or _LEAP_YEAR), int(match["month"]), int(match["day"]))
    except ValueError:
        return None
    if language != "en":
        return written_date(day, language, has_year=bool(match["year"])) or match[0]
    words = f"{_MONTHS[day.month - 1]} {ordinal(day.day)}"
    if match["year"]:
        words += f", {year(day.year)}"
    return f"{words} at" if match["time"] else words


def _named_date(match: re.Match[str], language: str) -> str:
    parts = match.groupdict()
    words = next(name for name in _MONTHS if name.startswith(match["month"][:3]))
    if parts.get("day") and match.start("day") < match.start("month"):
        article = "" if word_before(match).lower() == "the" else "the "
        words = f"{article}{ordinal(int(match['day']))} of {words}"
    elif parts.get("day"):
        words += f" {ordinal(int(match['day']))}"
    if parts["year"]:
        words += f"{',' if parts.get('day') else ''} {year(int(match['year']))}"
    return words


def _lone_year(match: re.Match[str], language: str) -> str | None:
    return year(int(match[0])) if word_before(match).lower() in _BEFORE_YEAR else None


def _decade(match: re.Match[str], language: str) -> str | None:
    """Elsewhere "30s" is half a minute."""
    if len(match[1]) == 2 and not text_before(match).lower().endswith(("'", "\u2019")):
        return None
    return re.sub("y$", "ie", year(int(match[1]))) + "s"


def _time(match: re.Match[str], language: str) -> str | None:
    if word_before(match).lower() in _BEFORE_RATIO or re.match(" (?:ratio|scale)", text_after(match)):
        return None
    parts = match.groupdict()
    hour, minute, second = (int(parts.get(name) or 0) for name in ("hour", "minute", "second"))
    words = [integer(hour, language)]
    if minute:
        words += ["oh"] * (minute < 10) + [integer(minute, language)]
    elif not parts["half"]:
        words.append("o'clock" if 1 <= hour <= 12 else "hundred")
    if second:
        words.append(f"and {integer(second, language)} {'second' if second == 1 else 'seconds'}")
    if parts["half"]:
        words.append(spell(f"{parts['half']}M", language))
    if parts.get("utc"):
        words.append("U T C")
    return " ".join(words) + final_stop(match)


def _first_hour(match: re.Match[str], language: str) -> str:
    return f"{integer(int(match['hour']), language)} {range_word(language)}"


_ISO_DATE = Rule(
    re.compile(
        r"(?:(?P<year>[12][0-9]{3})|-)-(?P<month>[0-9]{2})-(?P<day>[0-9]{2})"
        rf"(?:(?P<time>T)(?=[0-9]{{2}}:)|{WORD_END}(?!-\w))"
    ),
    _iso_date,
)
_CLOCK = rf"{_HOUR}:(?P<minute>[0-5][0-9])(?::(?P<second>[0-5][0-9]))?(?![:.][0-9])"
_ENGLISH_RULES = [
    _ISO_DATE,
    Rule(re.compile(rf"{_MONTH} {_DAY}(?:,? {_YEAR})?{_NUMBER_END}"), _named_date),
    Rule(re.compile(rf"{_DAY} (?:of )?{_MONTH}(?:,? {_YEAR})?{WORD_END}(?! [0-9])"), _named_date),
    Rule(re.compile(rf"{_MONTH} {_YEAR}{_NUMBER_END}"), _named_date),
    Rule(re.compile(_YEAR + _NUMBER_END), _lone_year),
    Rule(re.compile(rf"((?:19|20)?[0-9]0)s{WORD_END}"), _decade),
    Rule(re.compile(rf"{_CLOCK}(?:{_HALF_OF_DAY}|(?P<utc>Z)?{WORD_END})"), _time),
    Rule(re.compile(rf"(?P<hour>1[0-2]|0?[1-9])(?:\.(?P<minute>[0-5][0-9]))?{_HALF_OF_DAY}"), _time),
    Rule(re.compile(rf"{_HOUR}{DASH}(?=[0-9]{{1,2}}(?::[0-9]{{2}}|{_HALF_OF_DAY}))"), _first_hour),
]
# Voices know their own language's way with times and numeric dates, and CLDR does not.
_OTHER_RULES = [
    _ISO_DATE,
    Rule(
        re.compile(rf"(?:{_CLOCK}|[0-9]{{1,2}}h[0-9]{{2}}|(?:[0-9]{{1,2}}[./]){{2}}[0-9]{{4}}){WORD_END}"), as_written
    ),
]


def date_rules(language: str) -> list[Rule]:
    return _ENGLISH_RULES if language == "en" else _OTHER_RULES
