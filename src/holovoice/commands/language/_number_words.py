"""Numbers in words."""

import re
from contextlib import suppress
from functools import cache, lru_cache

from unicode_rbnf import FormatPurpose, RbnfEngine

from holovoice.commands.language._symbols import spelling

MAX_NUMBER = 999_999_999


@cache
def _engine(language: str) -> RbnfEngine | None:
    return RbnfEngine.for_language(language) if language in RbnfEngine.get_supported_languages() else None


@lru_cache(maxsize=8192)
def in_words(number: float, language: str, purpose: FormatPurpose = FormatPurpose.CARDINAL) -> tuple[str, ...]:
    """Every way to say the number, the plainest first. Empty for a language with no rules."""
    forms = []
    if engine := _engine(language):
        with suppress(ValueError):  # the language lacks rules of this kind
            result = engine.format_number(number, purpose)
            forms = [result.text, *result.text_by_ruleset.values()]
    if language == "en":
        forms += [re.sub(r"hundred (?!thousand|million)", "hundred and ", form) for form in forms]
        for article in ("a ", ""):
            forms += [re.sub(r"^one (?=hundred|thousand|million)", article, form) for form in forms]
    return tuple(dict.fromkeys(forms))


def spell_out(text: str, language: str) -> str:
    def words(match: re.Match[str]) -> str:
        return f" {next(iter(in_words(int(match[0]), language)), match[0])} "

    return re.sub(r"\d{1,9}", words, text)


@cache
def digits_by_spelling(language: str) -> dict[str, str]:
    """From the spelling of each number to 1,000 in words to its digits, and between "first" and "1st"."""
    table = {spelling(form): str(number) for number in range(1001) for form in in_words(number, language)}
    for number in range(1, 101 if language == "en" else 0):
        word = spelling(in_words(number, language, FormatPurpose.ORDINAL)[0])
        short = f"{number}{word[-2:]}"
        table |= {word: short, short: word}
    return table
