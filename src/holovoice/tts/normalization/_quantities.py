"""The rules for a number or a range, with its unit or currency."""

import re
from dataclasses import replace
from decimal import Decimal
from functools import cache

from holovoice.tts.normalization._money import (
    CURRENCY_AFTER,
    CURRENCY_BEFORE,
    CURRENCY_SIGN,
    SCALE_PATTERN,
    money,
    scaled,
)
from holovoice.tts.normalization._numbers import Number, integer, minus, numeral_pattern, ordinal, read_numeral
from holovoice.tts.normalization._rule import (
    ALPHANUMERIC,
    DASH,
    LETTER,
    SPACE,
    WORD_END,
    Rule,
    text_after,
    text_before,
    word_before,
)
from holovoice.tts.normalization._signs import range_word, sign_name
from holovoice.tts.normalization._units import PER_PATTERN, UNIT_PATTERN, find_unit, measure

# After one of these, "7A" is a name and not a current.
_LABEL = re.compile(
    "aisle|bay|block|cabinet|deck|door|exit|figure|floor|gate|item|level|line|model|page|panel|part|pump|rack|room|row"
    "|seat|section|shelf|slot|step|table|tank|task|terminal|unit|valve|zone",
    re.IGNORECASE,
)
_REST_OF_CODE = re.compile(r"\.[0-9]|_\w|-[A-Z](?![a-z])|-[a-z]?[0-9]")
_REST_OF_SUM = re.compile(r" ?=")
_BEFORE_INCHES = ("", "about", "at", "by", "is", "measures", "of", "than", "to", "was", "x")
_AFTER_INCHES = re.compile(r"\.? (?:[x\u00d7] ?[0-9]|(?:long|wide|thick|deep|high|tall)\b)")
_QUOTATION_MARKS = {'"': '"', "'": "'", "\u201d": "\u201c\u201d", "\u2019": "\u2018\u2019"}
_QUOTATION_CHARS = 200
_SIGN = r"[-+\u2212]"
_END = rf"(?:(?<!{ALPHANUMERIC})(?!{LETTER})|{WORD_END}|(?=x(?:[0-9]|\b)))"


@cache
def quantity_rules(language: str) -> list[Rule]:
    numeral = numeral_pattern(language)
    dash = rf"(?P<dash>{DASH}|{SPACE}{DASH}{SPACE}|~)"
    price = (
        rf"(?P<currency>{CURRENCY_BEFORE}){SPACE}?(?P<sign>{_SIGN})?(?P<first>{numeral})(?P<scale>{SCALE_PATTERN})?"
        rf"(?:(?:{DASH}|{SPACE}{DASH}{SPACE}(?=(?P=currency)))(?P<again>(?P=currency))?"
        rf"(?P<second>{numeral})(?P<second_scale>{SCALE_PATTERN})?)?"
    )
    price_with_currency_last = (
        rf"(?P<first>{numeral})(?:{dash}(?P<second>{numeral}))?(?P<second_scale>{SCALE_PATTERN})?"
        rf"{SPACE}?(?P<currency>{CURRENCY_AFTER})(?!{SPACE}?[0-9])"
    )
    per = rf"(?P<per>{PER_PATTERN})?{WORD_END}"
    number_or_range = rf"(?P<first>{numeral})(?:{dash}(?P<sign>{_SIGN})?(?P<second>{numeral}))?"
    # The full stop of "5 ft. long" is no pause.
    unit = rf"(?P<gap>{SPACE}|-(?=[a-z]{{2}})|)(?P<unit>{UNIT_PATTERN}){_END}(?:\.(?=,| [a-z]))?"
    rules = [
        (price + per, _price),
        (price_with_currency_last + per, _price),
        (r"([0-9]{1,3})°\s?([0-9]{1,2})['\u2032](?:\s?([0-9]{1,2}(?:\.[0-9]{1,6})?)[\"\u2033])?", _angle),
        (rf"([0-9](?:\.[0-9]{{1,20}})?)(?:e|E(?={_SIGN}))({_SIGN}?)([0-9]{{1,3}}){WORD_END}", _scientific),
        (number_or_range + unit, _measure),
        (rf"[0-9]{{1,2}}(?:\.(?= {LETTER})|[ºª]|-?[a-z\u0430-\u044f]{{1,3}}(?<!x){WORD_END})", _foreign_ordinal),
        (rf"(?P<first>{numeral}){dash}(?P<sign>{_SIGN})?(?P<second>{numeral}){_END}", _range),
        (rf"([0-9]{{1,3}})/([0-9]{{1,3}}){WORD_END}(?![/.][0-9])", _progress),
        (rf"(?P<first>{numeral}){_END}", _number),
        (rf"([1-9][0-9]{{0,8}}|[1-9][0-9]{{0,2}}(?:,[0-9]{{3}}){{1,2}})(?:st|nd|rd|th){WORD_END}", _ordinal),
        (rf"(?P<first>{numeral})(?P<suffix>{LETTER}{{1,20}}){WORD_END}", _with_unknown_suffix),
        (rf"{UNIT_PATTERN}{WORD_END}", _lone_unit),
        (CURRENCY_SIGN, _lone_currency),
    ]
    return [Rule(re.compile(pattern), read) for pattern, read in rules]


def _price(match: re.Match[str], language: str) -> str:
    parts = match.groupdict(default="")
    number = read_numeral(parts["first"], language, is_measure=True)
    scale = parts.get("scale", "")
    start = _sign_word(parts.get("sign", ""), language)
    if parts["second"]:
        first = scaled(number, scale, language) if scale else number
        if parts.get("again") and language == "en":
            start += " " + money(number, scale, parts["currency"], language)
        else:
            start += " " + first.words
        start += " " + range_word(language)
        number = read_numeral(parts["second"], language, is_measure=True)
        scale = ""
    scale = scale or parts["second_scale"]
    words = money(number, scale, parts["currency"], language, is_adjective=_is_adjective(match))
    per = parts["per"]
    if per and language == "en":
        per = f"per {find_unit(per[1:]).singular}"
    return f"{start} {words} {per}".strip()


def _measure(match: re.Match[str], language: str) -> str | None:
    if not _is_unit(match, language) or _is_start_of_code(match):
        return None
    number = read_numeral(match["first"], language, is_measure=True)
    if match["second"]:
        second = read_numeral(match["second"], language, is_measure=True)
        if len(match["dash"]) > 1 and _LABEL.fullmatch(word_before(match)):
            return None  # as in "Step 1 - 5 mm"
        number = replace(second, words=_range_words(match, number, second, language))
    is_adjective = match["gap"] == "-" or _is_adjective(match)
    return measure(number, match["unit"], language, is_adjective=is_adjective)


def _is_unit(match: re.Match[str], language: str) -> bool:
    """Some symbols are also words, letters or quotation marks."""
    symbol = match["unit"]
    numeral = match["second"] or match["first"]
    if re.match("0[0-9]+$", numeral) and not match["gap"] and symbol.isalpha():
        return False
    if symbol == "in":
        return not match["gap"] or (language == "en" and match["gap"] != "-" and _is_inches(match, numeral))
    if symbol in _QUOTATION_MARKS:
        return not match["gap"] and ("/" in numeral or not _is_in_quotation(match, _QUOTATION_MARKS[symbol]))
    if len(symbol) == 1 and symbol.isascii() and symbol.isalpha():
        is_name = symbol.isupper() and numeral.isdecimal() and _LABEL.fullmatch(word_before(match))
        is_start_of_word = re.match(rf"['\u2019]{LETTER}|-[a-z]{{3}}|[./&][A-Z]", text_after(match))
        return not is_name and not is_start_of_word
    return True


def _is_inches(match: re.Match[str], numeral: str) -> bool:
    """As in "it is 2 in." and "2 in wide", but not in "plug cable 2 in" or "2 in the box"."""
    if match[0].endswith(".") or _AFTER_INCHES.match(text_after(match)):
        return True
    looks_measured = (
        not numeral.isdecimal() or word_before(match) in _BEFORE_INCHES or text_before(match).endswith(": ")
    )
    return looks_measured and not re.match(r"[ -]\w", text_after(match))


def _is_in_quotation(match: re.Match[str], marks: str) -> bool:
    before = match.string[max(0, match.start() - _QUOTATION_CHARS) : match.start()]
    last = max(before.rfind(mark) for mark in marks)
    return last >= 0 and (last == 0 or before[last - 1] in " ([:")


def _is_adjective(match: re.Match[str]) -> bool:
    """As in "a 5 mm bolt". A capital A in mid-sentence is a name, as in "Bay A"."""
    article = word_before(match)
    is_article = article in ("a", "an", "An") or text_before(match) == "A "
    return is_article and bool(re.match(" [A-Za-z]", text_after(match)))


def _is_start_of_code(match: re.Match[str]) -> bool:
    """As "7A" is in "7A-42B", though not in "5A-10A"."""
    after = text_after(match)
    if re.search(SPACE, match[0]) or not _REST_OF_CODE.match(after):
        return False
    unit = match.groupdict().get("unit")
    return not (unit and re.match(rf"-[0-9.,/]+ ?{re.escape(unit)}", after))


def _range(match: re.Match[str], language: str) -> str | None:
    first = read_numeral(match["first"], language)
    second = read_numeral(match["second"], language)
    if _REST_OF_SUM.match(text_after(match)) and not match["sign"]:
        return f"{first.words} {minus(language)} {second.words}"
    if _is_start_of_code(match) or (match["dash"] == "-" and _is_hyphenated_code(match["first"], match["second"])):
        return None
    is_rising = first.value < second.value or match["sign"]
    if len(match["dash"]) > 1 and (not is_rising or _LABEL.fullmatch(word_before(match))):
        return None
    return _range_words(match, first, second, language)


def _is_hyphenated_code(first: str, second: str) -> bool:
    """Whether two numbers look more like a part number, a telephone number or a thread than like a range."""
    if not (first + second).isdecimal():
        return "/" in first and second.isdecimal() and len(second) > 1
    if re.match("0.", first) or re.match("0.", second):
        return True
    if int(first) >= int(second):
        return len(first) > 2
    are_years = all(1900 <= int(each) < 2100 for each in (first, second))
    return len(first) > 2 and len(second) > 3 and not are_years and not second.endswith("0")


def _range_words(match: re.Match[str], first: Number, second: Number, language: str) -> str:
    parts = (first.words, range_word(language), _sign_word(match["sign"], language), second.words)
    return " ".join(filter(None, parts))


def _sign_word(sign: str | None, language: str) -> str:
    if not sign:
        return ""
    return sign_name("+", language) if sign == "+" else minus(language)


def _number(match: re.Match[str], language: str) -> str | None:
    is_hexadecimal = match[0] == "0" and text_after(match).startswith("x")
    if is_hexadecimal or _is_start_of_code(match):
        return None
    return read_numeral(match[0], language).words


def _progress(match: re.Match[str], language: str) -> str | None:
    if language != "en" or word_before(match).lower() not in ("step", "page", "item", "task", "attempt", "check"):
        return None
    return f"{integer(int(match[1]), language)} of {integer(int(match[2]), language)}"


def _ordinal(match: re.Match[str], language: str) -> str | None:
    return ordinal(int(match[1].replace(",", ""))) if language == "en" else match[0]


def _foreign_ordinal(match: re.Match[str], language: str) -> str | None:
    """Such as "3. März", "1er" or "2º". It agrees with its noun, which a voice knows better."""
    return None if language == "en" else match[0]


def _scientific(match: re.Match[str], language: str) -> str | None:
    if language != "en":
        return match[0]
    exponent = f"{minus(language) if match[2] not in '+' else ''} {integer(int(match[3]), language)}".strip()
    return f"{read_numeral(match[1], language).words} times ten to the power of {exponent}"


def _angle(match: re.Match[str], language: str) -> str | None:
    """In an angle, the marks of feet and inches are minutes and seconds."""
    parts = zip(match.groups(), ("°", "min", "s"), strict=True)
    return " ".join(measure(read_numeral(numeral, language), symbol, language) for numeral, symbol in parts if numeral)


def _with_unknown_suffix(match: re.Match[str], language: str) -> str | None:
    """Such as "2.5M" or "20ish". An integer with capitals, such as "42B", is left to be read as a code."""
    suffix = match["suffix"]
    is_word = suffix == "k" or (suffix.islower() and len(suffix) > 3) or suffix == "ish"
    if (match["first"].isdecimal() and not is_word) or _is_start_of_code(match):
        return None
    return f"{read_numeral(match['first'], language).words} {suffix.upper() if len(suffix) == 1 else suffix}"


def _lone_unit(match: re.Match[str], language: str) -> str | None:
    """Without a number, only a symbol that can be nothing else."""
    symbol = match[0]
    is_certain = symbol in ("psi", "PSI", "rpm", "mm", "cm", "km", "kg", "Nm", "mph", "km/h", "m/s", "%") or re.search(
        "[°²³]|^[km]?(?:Pa|Hz|Wh)$|^kW$", symbol
    )
    is_variable = re.fullmatch("[^m][²³]", symbol)
    if not is_certain or is_variable or re.match(r"[-/_.]\w", text_after(match)):
        return None
    is_singular = word_before(match) == "per" or text_before(match).endswith("/")
    return measure(Number("", Decimal(1 if is_singular else 5)), symbol, language).strip()


def _lone_currency(match: re.Match[str], language: str) -> str | None:
    return money(Number("", Decimal(5)), "", match[0], language).strip()
