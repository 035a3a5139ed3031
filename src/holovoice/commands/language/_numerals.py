"""A transducer from numbers, however they are said or written, to digits.

A grammar holds numbers as digits. This reads "two hundred and fifty", "200 and 50" and "double five" one symbol at a
time, and offers the digits that they may stand for. The symbols are also always offered to the grammar as they are.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from string import ascii_lowercase
from typing import Literal, NamedTuple

from unicode_rbnf import FormatPurpose

from holovoice.commands.language._lexicon import UNSPACED_LANGUAGES, lexicon
from holovoice.commands.language._number_words import in_words
from holovoice.commands.language._symbols import Symbol, spelling

ORDINAL_MARK = "^"  # follows the digits of an ordinal that was said as a word
MAX_DIGITS = 12

# Each cost is against reading the symbols as they are, which is free.
_JOINED_COST = 0.5  # "200 50" as 250
_UNUSUAL_COST = 1.0  # "oh" as 0
_SPELLED_OUT_COST = 1.5  # "21" as "twenty one", for a grammar that builds it from words

_NO_LIMIT = 10**MAX_DIGITS


class _Term(NamedTuple):
    """What one word or fixed phrase means within a number."""

    kind: Literal["cardinal", "ordinal", "scale", "and", "text"]
    value: int = 0
    text: str = ""  # that it stands for, if it is of that kind


class NumeralState(NamedTuple):
    """How much of a number has been read. Between numbers, only the last two fields are set."""

    is_inside: bool = False
    term: str = ""  # the symbols so far of the word, or run of digits, that is being read
    total: int = 0  # of the groups that a scale word, such as "thousand", has closed
    group: int = 0
    room: int = _NO_LIMIT  # only less than this can be added: 10 after "twenty"
    terms: int = 0
    is_separated: bool = True  # from what came before it
    previous: str = ""  # the last term of the number that has just ended
    previous_room: int = 0


BETWEEN_NUMBERS = NumeralState()


class NumeralStep(NamedTuple):
    """One way to go on after a symbol: the next state, what the grammar must read on the way, and its cost."""

    state: NumeralState
    output: tuple[Symbol, ...] = ()
    cost: float = 0


class NumeralTransducer:
    """Reads one language's numbers, and writes them as digits."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._is_spaced = language not in UNSPACED_LANGUAGES
        self._group_mark = lexicon(language).group_mark
        self._terms = _terms(language)
        self._spellings = sorted(self._terms)
        self._scale_words = tuple(word for word, terms in self._terms.items() if terms[0].kind == "scale")

    def may_follow(self, state: NumeralState, symbol: Symbol) -> bool:
        """Whether the grammar may read this symbol as it is. A number word must end where a word does."""
        is_decimal_mark = state.previous[:1].isdecimal() and symbol.char in ".,"
        return not state.is_inside and (symbol.separated or is_decimal_mark or not (state.previous and self._is_spaced))

    def steps(self, state: NumeralState, symbol: Symbol) -> Iterator[NumeralStep]:
        """Every way to read the symbol as part of a number."""
        if not state.is_inside:
            is_word_start = (
                symbol.separated or not self._is_spaced or (symbol.char.isdecimal() and not symbol.after_digit)
            )
            if not is_word_start:
                return
            previous = state.previous or ("0" if symbol.after_digit else "")
            state = state._replace(is_inside=True, is_separated=symbol.separated, previous=previous)
        term = state.term + symbol.char
        if term[0].isdecimal():
            if not (state.term and symbol.separated):
                yield from self._read_digits(state._replace(term=term))
        elif self._begins_a_term(term):
            yield NumeralStep(state._replace(term=term))
            for meaning in self._terms.get(term, ()):
                yield from self._take(state._replace(term=term), meaning)

    def is_numeral(self, word: str) -> bool:
        """Whether a word, spelled as `spelling` does, is a number or a part of one and nothing else."""
        return any(term.kind in ("cardinal", "scale") for term in self._terms.get(word, ()))

    def symbols_of(self, word: str) -> str:
        """The symbols that a word such as "minus" or "point" stands for, or nothing."""
        return next((term.text for term in self._terms.get(word, ()) if term.kind == "text"), "")

    def _begins_a_term(self, prefix: str) -> bool:
        index = bisect_left(self._spellings, prefix)
        return index < len(self._spellings) and self._spellings[index].startswith(prefix)

    def _read_digits(self, state: NumeralState) -> Iterator[NumeralStep]:
        digits = state.term.replace(self._group_mark, "")
        if not digits.isdecimal() or len(digits) > MAX_DIGITS or digits.startswith("0"):
            return
        yield NumeralStep(state)
        if digits != state.term and not re.fullmatch(r"\d{1,3}(\D\d{3})+", state.term):
            return
        value = int(digits)
        for step in self._take(state, _Term("cardinal", value)):
            if step.state.is_inside or state.terms or digits != state.term:  # or the grammar reads it as it is
                yield step._replace(cost=_JOINED_COST if step.output and state.terms else 0)
        if not state.terms:
            for form in in_words(value, self._language)[:2]:
                yield self._finish(state, spelling(form), cost=_SPELLED_OUT_COST)

    def _take(self, state: NumeralState, term: _Term) -> Iterator[NumeralStep]:
        """Go on after a whole term, and also end the number there."""
        if not state.terms and self._belongs_to_previous(state, term):
            return
        if term.kind == "text":
            if not state.terms:
                is_usual = term.text in ("-", ".", ".5")
                yield self._finish(state, term.text, cost=0 if is_usual else _UNUSUAL_COST)
            return
        after = _with_term(state, term)
        if after is None:
            return
        if term.kind != "ordinal" and after.room:
            yield NumeralStep(after._replace(term=""))
        if term.kind != "and":
            mark = ORDINAL_MARK if term.kind == "ordinal" else ""
            yield self._finish(after, f"{after.total + after.group}{mark}", room=after.room)

    def _belongs_to_previous(self, state: NumeralState, term: _Term) -> bool:
        """The words "forty two" are never the digits 40 and 2, nor "two hundred" 2 and 100."""
        if not state.previous:
            return False
        is_addend = term.kind in ("cardinal", "ordinal") and 0 < term.value < state.previous_room
        return is_addend or state.term.startswith(self._scale_words) or state.previous + state.term in self._terms

    def _finish(self, state: NumeralState, text: str, *, room: int = 0, cost: float = 0) -> NumeralStep:
        output = tuple(Symbol(char, state.is_separated and not i, is_spelled=True) for i, char in enumerate(text))
        is_word = not state.term[0].isdecimal()
        after = NumeralState(previous=state.term, previous_room=room if is_word else 0)
        return NumeralStep(after, output, cost)


def _with_term(state: NumeralState, term: _Term) -> NumeralState | None:
    """The usual rule for number words: add a smaller one, and multiply by a scale. None where neither fits."""
    state = state._replace(terms=state.terms + 1)
    if term.kind == "and":
        return state if 100 <= state.room < _NO_LIMIT else None
    if term.kind == "scale":
        return _scaled(state, term.value)
    if term.value >= state.room or (term.value == 0 and state.terms > 1):
        return None
    return state._replace(group=state.group + term.value, room=_room_after(term.value))


def _scaled(state: NumeralState, scale: int) -> NumeralState | None:
    """A scale word multiplies all that is smaller than it, as "thousand" does in "two hundred and five thousand"."""
    if scale == 100:
        is_count = 0 < state.group < 100 or (not state.group and state.room > 100)
        return state._replace(group=(state.group or 1) * 100, room=100) if is_count else None
    count = state.total % scale + state.group
    larger = state.total - state.total % scale
    value = (count or 1) * scale
    if (not count and state.room <= scale) or (larger and value >= _room_after(larger)) or value >= _NO_LIMIT:
        return None
    return state._replace(total=larger + value, group=0, room=scale)


def _room_after(value: int) -> int:
    """1 leaves room for nothing but a scale word, and 0 for nothing at all."""
    if value < 20:
        return 1 if value else 0
    return int(10 ** (len(str(value)) - len(str(value).rstrip("0"))))


def _terms(language: str) -> dict[str, list[_Term]]:
    terms: defaultdict[str, list[_Term]] = defaultdict(list)

    def add(form: str, term: _Term) -> None:
        if (word := spelling(form)) and not word[0].isdecimal() and term not in terms[word]:
            terms[word].append(term)

    for scale, word in _scale_words(language):
        add(word, _Term("scale", scale))
    for number in (*range(1001), 10**6):
        for form in in_words(number, language):
            if not terms.get(spelling(form)):
                add(form, _Term("cardinal", number))
    for number in range(10, 20) if language == "zh" else ():  # within a larger number, 12 is "one ten two"
        add(in_words(1, language)[0] + in_words(number, language)[0], _Term("cardinal", number))
    thousands = tuple(word for word, each in terms.items() if each[0] == _Term("scale", 1000))
    for number in range(10, 1000, 10):  # these may change before a scale word: "quatre-vingts", "quatre-vingt mille"
        for form in map(spelling, in_words(number * 1000, language)):
            for word in filter(form.endswith, thousands):
                if form.removesuffix(word) not in terms:
                    add(form.removesuffix(word), _Term("cardinal", number))
    for number in range(1, 101):
        for form in in_words(number, language, FormatPurpose.ORDINAL):
            add(form, _Term("ordinal", number))
    words = lexicon(language)
    for word in words.number_joiners:
        add(word, _Term("and"))
    for word, text in (*_sign_words(language), *words.numeral_words.items()):
        add(word, _Term("text", text=text))
    for word, count in words.repeaters.items():
        for char in f"0123456789{ascii_lowercase}":
            names = [*in_words(int(char), language)] if char.isdecimal() else []
            names += [name for name, text in words.numeral_words.items() if text == char]
            for name in (char, *names):
                add(word + name, _Term("text", text=char * count))
    return dict(terms)


def _scale_words(language: str) -> Iterator[tuple[int, str]]:
    """What is left of "two thousand" without the "two", for each power of ten that has a word of its own."""
    known: list[str] = []
    for scale in (10**power for power in range(2, 10)):
        words = {
            spelling(whole).removeprefix(count)
            for number in (1, 2, 5)
            for count in map(spelling, in_words(number, language))
            for whole in in_words(number * scale, language)
            if spelling(whole).startswith(count)
        }
        # "Ten thousand" and "hundred thousand" are no scales of their own.
        new = sorted(word for word in words if word and not word.endswith(tuple(known)))
        known += new
        yield from ((scale, word) for word in new if not any(word != other and word.endswith(other) for other in new))


def _sign_words(language: str) -> Iterator[tuple[str, str]]:
    """The words for a minus and a decimal point: what "minus two" and "two point five" have besides their digits."""
    twos = [spelling(form) for form in in_words(2, language)]
    fives = [spelling(form) for form in in_words(5, language)]
    for form in map(spelling, in_words(-2, language)):
        yield from ((form.removesuffix(two), "-") for two in twos if form.endswith(two))
    for form in map(spelling, in_words(2.5, language)):
        for two in filter(form.startswith, twos):
            yield from ((form[len(two) : -len(five)], ".") for five in fives if form.endswith(five))


@cache
def numeral_transducer(language: str) -> NumeralTransducer:
    return NumeralTransducer(language)
