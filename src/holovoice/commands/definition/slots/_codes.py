"""The `code` slot type, for part numbers and the like."""

import re
from collections import deque
from dataclasses import dataclass
from string import ascii_letters, digits
from typing import NamedTuple

from hassil.expression import Expression

from holovoice.commands.definition._expressions import Repeat, Verbatim
from holovoice.commands.definition.slots._base import SpelledSlot, one_of, optional, words, writing
from holovoice.commands.language._lexicon import lexicon
from holovoice.commands.language._number_words import in_words

MAX_PATTERN_CHARS = 200
MAX_CODE_CHARS = 64
SEPARATORS = "-./ _"

_TOKEN = re.compile(r"\[[^]]*\]|\{[^}]*\}|\\.|\(\?:|.", re.DOTALL)


class _Piece(NamedTuple):
    """A part of a pattern: what may be said for it, one way to write it, and its greatest length."""

    expression: Expression
    example: str
    longest: int


@dataclass(frozen=True)
class Code(SpelledSlot):
    """A slot type that takes letters and digits in a pattern, which is a small subset of regular expressions."""

    pattern: str
    is_code = True

    def __post_init__(self) -> None:
        """Raises `ValueError`, with the cause, for a pattern that is not in the subset."""
        if len(self.pattern) > MAX_PATTERN_CHARS:
            raise ValueError(f"it is longer than the limit of {MAX_PATTERN_CHARS} characters")
        whole = _PatternParser(self.pattern, "en").parse()
        if whole.longest > MAX_CODE_CHARS:
            raise ValueError(f"its codes can be longer than the limit of {MAX_CODE_CHARS} characters")
        if not any(map(str.isalnum, whole.example)):
            raise ValueError("it has no letters or digits")

    def expression(self, language: str) -> Expression:
        return _PatternParser(self.pattern, language).parse().expression

    def value(self, written: str, language: str) -> str | None:
        return written if any(map(str.isalnum, written)) else None

    @property
    def description(self) -> str:
        return f"a code like {self.example}"

    @property
    def example(self) -> str:
        return _PatternParser(self.pattern, "en").parse().example


class _PatternParser:
    """A recursive-descent parser from a code's pattern to the expression for saying it."""

    def __init__(self, pattern: str, language: str) -> None:
        self._tokens = deque(_TOKEN.findall(pattern.removeprefix("^").removesuffix("$")))
        self._language = language
        self._separator_words = lexicon(language).separator_words

    def parse(self) -> _Piece:
        piece = self._alternatives()
        if self._tokens:
            raise ValueError("')' closes nothing")
        return piece

    def _next_is(self, *beginnings: str) -> bool:
        return bool(self._tokens) and self._tokens[0].startswith(beginnings)

    def _alternatives(self) -> _Piece:
        choices = [self._sequence()]
        while self._next_is("|"):
            self._tokens.popleft()
            choices.append(self._sequence())
        return _either(choices)

    def _sequence(self) -> _Piece:
        pieces = []
        while self._tokens and not self._next_is("|", ")"):
            pieces.append(self._counted(self._atom()))
        example = "".join(each.example for each in pieces)
        return _Piece(words(*(each.expression for each in pieces)), example, sum(each.longest for each in pieces))

    def _counted(self, piece: _Piece) -> _Piece:
        if not self._next_is("?", "{"):
            return piece
        token = self._tokens.popleft()
        count = re.fullmatch(r"\{(\d+)(?:, ?(\d+))?\}", "{0,1}" if token == "?" else token)
        if not count or int(count[1]) > int(count[2] or count[1]):
            raise ValueError(f"{token!r} is not a count such as {{3}} or {{4,6}}")
        least = int(count[1])
        most = int(count[2] or least)
        example = (piece.example * min(most, MAX_CODE_CHARS))[: MAX_CODE_CHARS + 1]
        return _Piece(Repeat(piece.expression, least, most), example, piece.longest * most)

    def _atom(self) -> _Piece:
        token = self._tokens.popleft()
        if token in ("(", "(?:"):
            group = self._alternatives()
            if not self._tokens:
                raise ValueError("'(' is never closed")
            self._tokens.popleft()
            return group
        if token in ("*", "+"):
            raise ValueError(f"{token!r} has no upper limit; give a count such as {{1,8}}")
        if token == ".":
            raise ValueError("'.' could be any character; give a class such as [A-Z0-9], or '\\.' for a dot")
        return _either([self._character(char) for char in _characters(token)])

    def _character(self, char: str) -> _Piece:
        if char in SEPARATORS:  # it need not be spoken
            return _Piece(writing(char, optional(*self._separator_words.get(char, ()))), char, 1)
        if char in digits:  # the numeral transducer reads its name, but not "to" or "for"
            name = next(iter(in_words(int(char), self._language)), "")
            homophones = lexicon(self._language).homophones.get(name, ())
            return _Piece(writing(char, one_of(Verbatim(char), *map(Verbatim, homophones))), char, 1)
        return _Piece(writing(char, char.upper()), char, 1)


def _either(choices: list[_Piece]) -> _Piece:
    example = choices[len(choices) // 2].example
    return _Piece(one_of(*(each.expression for each in choices)), example, max(each.longest for each in choices))


def _characters(token: str) -> str:
    """Those that a character, an escape or a class stands for."""
    is_class = len(token) > 2 and token[0] == "["
    text = (token[1:-1] if is_class else token).replace("\\d", "0-9" if is_class else digits)
    text = re.sub(r"\\(\W)", r"\1", text)
    text = re.sub(r"(\w)-(\w)", lambda span: "".join(map(chr, range(ord(span[1]), ord(span[2]) + 1))), text)
    if not text or not all(char in ascii_letters + digits + SEPARATORS for char in text):
        raise ValueError(
            f"{token!r} cannot be said; use letters, digits, classes such as [A-Z], and any of {SEPARATORS!r}"
        )
    return "".join(dict.fromkeys(text))
