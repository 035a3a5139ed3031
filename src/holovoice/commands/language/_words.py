"""Splits a text into words, and says of each how it sounds and whether it must be heard exactly."""

import re
from typing import NamedTuple

from holovoice.commands.language._lexicon import UNSPACED_LANGUAGES, lexicon
from holovoice.commands.language._number_words import spell_out
from holovoice.commands.language._numerals import numeral_transducer
from holovoice.commands.language._phonemes import word_sounds
from holovoice.commands.language._symbols import spelling

_NUMBER = r"(?:(?<![\w.])[-\u2212\u2013]?\.?)?\d+(?:[.,:]\d+)*"
_SPACED_WORD = re.compile(rf"{_NUMBER}|[^\W\d]+(?:['\u2019][^\W\d]+)*|[%°]")
_UNSPACED_WORD = re.compile(rf"{_NUMBER}|[a-zA-Z]+|[^\W\d]|[%°]")


class Word(NamedTuple):
    """One word of a text. A number, with its sign and its decimals, is one word however many it is said in."""

    text: str
    at: range  # its characters
    sounds: str
    is_number: bool = False
    is_letter: bool = False  # one that stands alone
    is_negation: bool = False

    @property
    def key(self) -> str:
        return spelling(self.text)

    @property
    def is_exact(self) -> bool:
        return self.is_number or self.is_letter or self.is_negation


def word_spans(text: str, language: str) -> list[range]:
    pattern = _UNSPACED_WORD if language in UNSPACED_LANGUAGES else _SPACED_WORD
    return [range(*each.span()) for each in pattern.finditer(text)]


def split_words(text: str, language: str) -> list[Word]:
    numerals = numeral_transducer(language)
    spans = word_spans(text, language)
    keys = [spelling(text[span.start : span.stop]) for span in spans]
    is_numeral = [key[-1:].isdecimal() or (numerals.is_numeral(key) and not _is_article(key, language)) for key in keys]
    words: list[Word] = []
    for i, (span, key) in enumerate(zip(spans, keys, strict=True)):
        precedes_numeral = any(is_numeral[i + 1 : i + 2])
        follows_number = bool(words) and words[-1].is_number
        is_sign = numerals.symbols_of(key) in ("-", "+", ".") and precedes_numeral
        is_joiner = key in lexicon(language).number_joiners and follows_number and precedes_numeral
        word = _word(text, span, language, is_number=is_numeral[i] or is_sign or is_joiner)
        if word.is_number and follows_number:
            whole = range(words[-1].at.start, span.stop)
            words[-1] = Word(text[whole.start : whole.stop], whole, words[-1].sounds + word.sounds, is_number=True)
        else:
            words.append(word)
    return words


def sounds_of(text: str, language: str) -> str:
    return "".join(word.sounds for word in split_words(text, language))


def is_negation(word: str, language: str) -> bool:
    return word.lower().replace("\u2019", "'") in lexicon(language).negations


def ends_in_negation(text: str, language: str) -> bool:
    """As "do not" does, when the speaker has paused before saying what."""
    return any(is_negation(text[span.start : span.stop], language) for span in word_spans(text, language)[-1:])


def begins_with_refusal(text: str, language: str) -> bool:
    first_words = (text[span.start : span.stop].lower() for span in word_spans(text, language)[:1])
    return any(word in lexicon(language).refusals for word in first_words)


def _is_article(key: str, language: str) -> bool:
    """In many languages, "a" is also the word for one."""
    return language != "en" and re.fullmatch("ein(e[mnrs]?)?|un[ae]?|uma?", key) is not None


def _word(text: str, span: range, language: str, *, is_number: bool) -> Word:
    written = text[span.start : span.stop]
    spoken = spell_out(written, language).replace("-", " ") if is_number else written
    sounds = "".join(word_sounds(each, language) for each in spoken.lower().split() if each not in ".,:")
    is_letter = language == "en" and len(written) == 1 and written.isalpha() and written not in "aIi"
    return Word(written, span, sounds, is_number, is_letter, is_negation(written, language))
