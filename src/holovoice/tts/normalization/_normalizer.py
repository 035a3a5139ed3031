"""Turns a written reply into sentences of words, by trying each rule at each word or sign."""

import re
from collections.abc import Collection, Sequence
from functools import cache

from holovoice.tts.normalization._abbreviations import ABBREVIATION_RULES
from holovoice.tts.normalization._codes import CODE_RULE, STAND_IN, join_letter_a, set_aside, spell
from holovoice.tts.normalization._dates import date_rules
from holovoice.tts.normalization._markdown import plain_blocks
from holovoice.tts.normalization._quantities import quantity_rules
from holovoice.tts.normalization._roman import ROMAN_RULE
from holovoice.tts.normalization._rule import LETTER, Rule, as_written
from holovoice.tts.normalization._sentences import sentences
from holovoice.tts.normalization._symbols import SYMBOL_RULES

_ADDRESS_RULE = Rule(re.compile(r"(?:https?://|www\.)[!-~]+"), as_written)
# Most replies have none of this: a digit or sign, a stop inside, a capital that begins no word, or a short form.
_MAY_NEED_READING = re.compile(
    r"[^A-Za-z ,;:.!?'-]|\..|[ -][A-Z](?![a-z])|[A-Za-z][A-Z]"
    r"|\b(?i:[b-df-hj-np-tv-xz]+|psi|pa|approx|qty|etc|incl|excl)\b(?<!'[a-z])(?<!'ll)"
)
_UNREAD = re.compile(rf"{LETTER}+(?:['\u2019]{LETTER}+)*|.", re.DOTALL)
_NO_SPACE_AFTER = " ([\"'\u201c\u2018-/"
_NO_SPACE_BEFORE = " )]\"'\u201d\u2019-/.,;:!?…"


def spoken_sentences(text: str, language: str, codes: Collection[str] = ()) -> list[str]:
    """Each of `codes` is read character by character wherever it is a whole word."""
    text, code_of = set_aside(text, codes)
    rules = _rules(language)
    if code_of:
        rules = [Rule(STAND_IN, lambda match, language: spell(code_of.get(match[0], ""), language)), *rules]
    return [_read(sentence, rules, language) for block in plain_blocks(text) for sentence in sentences(block)]


def warm_up(language: str) -> None:
    """Load the libraries and their data now, so that no reply waits for them."""
    spoken_sentences("*1.5 mm*, $2, 2027-03-21", language)


@cache
def _rules(language: str) -> list[Rule]:
    """The first that applies is used, so the more particular come first."""
    english = [*ABBREVIATION_RULES, ROMAN_RULE] if language == "en" else []
    return [_ADDRESS_RULE, *date_rules(language), *english, *SYMBOL_RULES, *quantity_rules(language), CODE_RULE]


def _read(sentence: str, rules: Sequence[Rule], language: str) -> str:
    if not _MAY_NEED_READING.search(sentence):
        return sentence
    pieces: list[str] = []
    position = 0
    follows_reading = False
    while position < len(sentence):
        words, end = _read_at(sentence, position, rules, language)
        is_reading = words != sentence[position:end]
        if pieces and (is_reading or follows_reading) and _needs_space(pieces[-1], words):
            pieces.append(" ")
        pieces.append(words)
        position = end
        follows_reading = is_reading
    return join_letter_a(" ".join("".join(pieces).split()))


def _read_at(sentence: str, position: int, rules: Sequence[Rule], language: str) -> tuple[str, int]:
    """The words for what begins here, and where it ends."""
    if sentence[position] == " ":
        return " ", position + 1
    for pattern, read in rules:
        if (match := pattern.match(sentence, position)) and (words := read(match, language)) is not None:
            return words, match.end()
    unread = _UNREAD.match(sentence, position)
    assert unread
    return unread[0], unread.end()


def _needs_space(before: str, after: str) -> bool:
    return before[-1:] not in _NO_SPACE_AFTER and after[:1] not in _NO_SPACE_BEFORE
