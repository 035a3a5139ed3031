"""Codes, such as part and serial numbers, which are read character by character."""

import re
from collections.abc import Collection

from holovoice.tts.normalization._numbers import MAX_UNGROUPED_DIGITS, integer
from holovoice.tts.normalization._rule import ALPHANUMERIC, LETTER, WORD_END, Rule
from holovoice.tts.normalization._signs import sign_name

# Characters for private use mark places in a text, and are taken out of it first.
_PRIVATE = re.compile("[\U000f0000-\U0010ffff]")
_LETTER_MARK = "\U000f0000"
_FIRST_STAND_IN = 0xF0001
_MAX_CODES = 0xFFFD

LETTER_A = f"A{_LETTER_MARK}"  # as opposed to the article; `join_letter_a` finishes it
STAND_IN = re.compile("[\U000f0001-\U000ffffd]")

_PIECE = re.compile(rf"{LETTER}+|[0-9]+|.")
_SHORT_WORDS = ("by", "in", "of", "on", "to")


def spell(code: str, language: str) -> str:
    return " ".join(_character(character, language) for character in code if not character.isspace())


def join_letter_a(text: str) -> str:
    """espeak-ng takes an A before a space for the article, and an A before a hyphen for the letter."""
    text = text.replace(f"{_LETTER_MARK} A", "- A")  # after a hyphen, it is the article again
    return re.sub(f"{_LETTER_MARK} (?=\\w)", "-", text).replace(_LETTER_MARK, "")


def set_aside(text: str, codes: Collection[str]) -> tuple[str, dict[str, str]]:
    """Put one character in the place of each code, so that no rule reads it. Also give the code of each character."""
    text = _PRIVATE.sub("", text)
    present = sorted({code for code in codes if code.strip() and code in text}, key=len, reverse=True)[:_MAX_CODES]
    if not present:
        return text, {}
    stand_ins = {code: chr(_FIRST_STAND_IN + index) for index, code in enumerate(present)}
    # Part of a number, as in "-5", "$5" or "3.5", is no whole word.
    start = rf"(?<!{ALPHANUMERIC})(?<![0-9][.,:])(?<![\u2212$€£])(?:(?<!-)|(?<={LETTER}-))"
    end = rf"{WORD_END}(?![-.,:][0-9]|['\u2019](?!s\b){LETTER})"
    pattern = f"{start}(?:{'|'.join(map(re.escape, present))}){end}"
    return re.sub(pattern, lambda match: stand_ins[match[0]], text), {mark: code for code, mark in stand_ins.items()}


def _character(character: str, language: str) -> str:
    if character in "0123456789":
        return integer(int(character), language)
    if character in "aA" and language == "en":
        return LETTER_A
    if character.isalpha():
        return character.upper() if len(character.upper()) == 1 else character
    return sign_name(character, language)


def _is_word(piece: str, *, stands_alone: bool) -> bool:
    if piece in _SHORT_WORDS:
        return stands_alone
    is_pronounceable = not piece.isascii() or bool(re.search("[aeiouy]", piece.lower()))
    return piece.isalpha() and piece[1:].islower() and is_pronounceable and len(piece) >= (3 if stands_alone else 4)


def _code(match: re.Match[str], language: str) -> str | None:
    if not re.search("[0-9]", match[0]):
        return None
    parts = match[0].split("-")
    if any(_is_word(part, stands_alone=True) for part in parts) and all(map(_is_word_or_number, parts)):
        return "-".join(integer(int(part), language) if part.isdecimal() else part for part in parts)  # "mid-2027"
    pieces = _PIECE.findall(match[0])
    return " ".join(piece if _is_word(piece, stands_alone=False) else spell(piece, language) for piece in pieces)


def _is_word_or_number(part: str) -> bool:
    is_number = re.fullmatch(f"[1-9][0-9]{{0,{MAX_UNGROUPED_DIGITS - 1}}}", part)
    return bool(is_number) or _is_word(part, stands_alone=True)


# The bound on its parts keeps a long chain of words from being searched again at each of them.
CODE_RULE = Rule(re.compile(rf"{ALPHANUMERIC}+(?:[-_./]{ALPHANUMERIC}+){{0,15}}"), _code)
