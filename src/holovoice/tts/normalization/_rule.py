"""What a rule is, and the pieces of pattern that rules share."""

import re
from collections.abc import Callable
from typing import NamedTuple

# Latin, Greek and Cyrillic. `\w` would not do: in Chinese or Thai, a number touches the words around it.
_LETTERS = r"A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u024f\u0370-\u052f"
LETTER = f"[{_LETTERS}]"
ALPHANUMERIC = f"[0-9{_LETTERS}]"
WORD_END = f"(?!{ALPHANUMERIC})"
SPACE = r"[ \u00a0\u2009\u202f]"
DASH = r"[-\u2010-\u2013]"

_CONTEXT_CHARS = 24
_LAST_WORD = re.compile(rf"({LETTER}+):? $")


class Rule(NamedTuple):
    """A pattern, and a function from its match and a language to words, or to None if the rule does not apply."""

    pattern: re.Pattern[str]
    read: Callable[[re.Match[str], str], str | None]


def text_before(match: re.Match[str]) -> str:
    return match.string[max(0, match.start() - _CONTEXT_CHARS) : match.start()]


def text_after(match: re.Match[str]) -> str:
    return match.string[match.end() : match.end() + _CONTEXT_CHARS]


def word_before(match: re.Match[str]) -> str:
    found = _LAST_WORD.search(text_before(match))
    return found[1] if found else ""


def final_stop(match: re.Match[str]) -> str:
    """The full stop of an abbreviation that also ends its sentence."""
    return "." if match[0].endswith(".") and not text_after(match) else ""


def as_written(match: re.Match[str], language: str) -> str:
    return match[0]
