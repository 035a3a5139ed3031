"""Reduce text to the symbols that matter, so that case, spacing and punctuation do not."""

import re
import unicodedata
from typing import NamedTuple

SPOKEN_SIGNS = "%°&+#@$€£="
_APOSTROPHES = "'\u2019\u02bc"
_MINUS_SIGNS = ("-", "\u2013", "\u2212")


class Symbol(NamedTuple):
    """One spoken character of a text, in lower case, with whether a separator came before it."""

    char: str
    separated: bool  # a space or punctuation came before it
    after_digit: bool = False
    is_spelled: bool = False  # the numeral transducer wrote it, in place of words
    mark: str = ""  # the punctuation before it, without spaces


class ScanState(NamedTuple):
    """What a scan must remember to go on with the next piece of text."""

    after_digit: bool = False
    separators: str = " "


def fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def is_spoken(char: str) -> bool:
    return char not in _APOSTROPHES and (
        char.isalnum() or char in SPOKEN_SIGNS or unicodedata.category(char) in ("Mn", "Mc")
    )


def scan(context: ScanState, text: str) -> tuple[ScanState, list[Symbol]]:
    after_digit, separators = context
    symbols = []
    for char in fold(text):
        if char in _APOSTROPHES:
            continue
        if not is_spoken(char):
            separators += char
            continue
        for sign in _number_signs(after_digit, separators) if char.isdecimal() else "":
            symbols.append(Symbol(sign, len(separators) > 1, after_digit))
            after_digit = False
            separators = ""
        symbols.append(Symbol(char, bool(separators), after_digit, mark=separators.strip()[-1:]))
        after_digit = char.isdecimal()
        separators = ""
    return ScanState(after_digit, separators), symbols


def _number_signs(after_digit: bool, separators: str) -> str:
    """The minus, decimal point or thousands comma that these separators make before a digit."""
    if after_digit and separators in (".", ","):
        return separators
    if separators[-3:-2].isspace() and separators[-2] in _MINUS_SIGNS and separators[-1] == ".":
        return "-."
    if separators[-2:-1].isspace():
        return "-" if separators.endswith(_MINUS_SIGNS) else "." if separators.endswith(".") else ""
    return ""


def spelling(text: str) -> str:
    """The text's symbols, with a space only where it parts two digits."""
    if text.isascii() and (letters := text.replace(" ", "")).isalpha():
        return letters.lower()
    return written(scan(ScanState(), text)[1])


def written(symbols: list[Symbol]) -> str:
    return "".join(f" {s.char}" if s.after_digit and s.separated and s.char.isdecimal() else s.char for s in symbols)


def locate(text: str, first: int, stop: int) -> range:
    """Where these of a text's symbols stand, with the quotes and brackets that they need."""
    context = ScanState()
    count = 0
    start = 0
    end = len(text)
    for i, char in enumerate(text):
        context, symbols = scan(context, char)
        if symbols and count >= stop:
            end = i
            break
        count += len(symbols)
        start = i + 1 if symbols and count <= first else start
    inner = re.sub(r"^(?:[\s,:;!?\u3001\u3002]|[-.](?!\d))+", "", text[start:end])
    start = end - len(inner)
    inner = inner.rstrip(" ,.:;-\u3001\u3002")
    is_quoted = inner.count('"') == 2 and inner[0] == inner[-1] == '"'
    return range(start + is_quoted, start + len(inner) - is_quoted)
