"""Sums of money."""

from dataclasses import dataclass

from holovoice.tts.normalization._locale import with_currency
from holovoice.tts.normalization._numbers import Number, integer, read_value


@dataclass(frozen=True)
class _Currency:
    """The English names of a currency and of its hundredth part, each in the singular and the plural."""

    names: tuple[str, str]
    hundredths: tuple[str, str] | None = ("cent", "cents")


_CURRENCIES = {
    "USD": _Currency(("dollar", "dollars")),
    "CAD": _Currency(("Canadian dollar", "Canadian dollars")),
    "AUD": _Currency(("Australian dollar", "Australian dollars")),
    "EUR": _Currency(("euro", "euros")),
    "GBP": _Currency(("pound", "pounds"), ("penny", "pence")),
    "CHF": _Currency(("Swiss franc", "Swiss francs"), None),
    "JPY": _Currency(("yen", "yen"), None),
    "CNY": _Currency(("yuan", "yuan"), None),
    "INR": _Currency(("rupee", "rupees"), ("paisa", "paise")),
    "KRW": _Currency(("won", "won"), None),
    "BRL": _Currency(("real", "reais"), ("centavo", "centavos")),
}
_CODES = {"$": "USD", "US$": "USD", "C$": "CAD", "CA$": "CAD", "A$": "AUD", "AU$": "AUD", "R$": "BRL"}
_CODES |= {"€": "EUR", "£": "GBP", "¥": "JPY", "₹": "INR", "₩": "KRW"}
_THOUSANDS = {"k": 1, "m": 2, "mm": 2, "mn": 2, "b": 3, "bn": 3, "t": 4, "tn": 4}
_SCALE_NAMES = ("", "thousand", "million", "billion", "trillion")

CURRENCY_SIGN = r"(?:US|CA|AU|[CAR])?\$|[€£¥₹₩]"
# Before a number, "CAD" is more often a drawing.
CURRENCY_BEFORE = "|".join([CURRENCY_SIGN, *(code for code in _CURRENCIES if code != "CAD")])
CURRENCY_AFTER = rf"{CURRENCY_BEFORE}|CAD(?! [a-z])"
SCALE_PATTERN = r"MM|[mbt]n|[kKmMbBT]| (?:thousand|(?:[mb]il[lh]|trill)[a-zóõ]{2,6}|Mio|Mrd)"


def money(number: Number, scale: str, symbol: str, language: str, *, is_adjective: bool = False) -> str:
    code = _code(symbol, language)
    if scale:
        number = scaled(number, scale, language)
    if language != "en":
        return with_currency(number.words, number.value, code, language)
    currency = _CURRENCIES[code]
    if is_adjective:
        return f"{number.words} {currency.names[0]}"
    if scale or not currency.hundredths or number.is_fraction or number.value.as_tuple().exponent not in (-1, -2):
        return f"{number.words} {currency.names[number.value != 1]}"
    whole, hundredths = divmod(int(number.value * 100), 100)
    parts = []
    if whole or not hundredths:
        parts.append(f"{integer(whole, 'en')} {currency.names[whole != 1]}")
    if hundredths:
        parts.append(f"{integer(hundredths, 'en')} {currency.hundredths[hundredths != 1]}")
    return " and ".join(parts)


def scaled(number: Number, scale: str, language: str) -> Number:
    """The number with what `SCALE_PATTERN` matched."""
    thousands = _THOUSANDS.get(scale.lower())
    if thousands is None:  # it is a word already, and the value only has to choose the plural
        return Number(number.words + scale, number.value * 1_000_000)
    value = number.value * 1000**thousands
    if language == "en":
        return Number(f"{number.words} {_SCALE_NAMES[thousands]}", value)
    return read_value(value, language)


def _code(symbol: str, language: str) -> str:
    return "CNY" if symbol == "¥" and language == "zh" else _CODES.get(symbol, symbol)
