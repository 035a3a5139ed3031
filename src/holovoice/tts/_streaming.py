"""Cuts a text that is still arriving, at places where the rest cannot change how it is read."""

import re
import textwrap

from holovoice.tts._clauses import MAX_CLAUSE, SHORT_SENTENCE
from holovoice.tts.normalization._markdown import begins_block, plain_blocks
from holovoice.tts.normalization._sentences import sentence_ends, sentences

MAX_WAITING_CHARS = 400  # beyond which a text is cut even if it has no good place

_LINE_START = re.compile(r"\n *(?=(\S.{0,7}))")
# Not before a number, which may belong to a date, nor before what would look like the mark of a list.
_COMMA = re.compile(r"(?<=[^-\s])[,;:] (?=[^\W\d])")
_BETWEEN_WORDS = re.compile(r"(?<=[a-z]{3}) (?=[a-z]{4})")


def complete_length(text: str) -> int:
    """How much of the start of this Markdown can be spoken now."""
    ends = sentence_ends(text.replace("\n", " "))
    ends += [match.end() for match in _LINE_START.finditer(text) if begins_block(match[1])]
    end = _last_outside_link(text, ends)
    if len(text) - end > SHORT_SENTENCE:
        end = _last_outside_link(text, [end, *(match.end() for match in _COMMA.finditer(text, end))])
    if len(text) - end > MAX_CLAUSE:
        end = _last_outside_link(text, [end, *(match.end() for match in _BETWEEN_WORDS.finditer(text, end))])
    if len(text) - end > MAX_WAITING_CHARS:
        end = text.rfind(" ", end) + 1 or len(text)
    return end


def plain_sentences(text: str) -> list[str]:
    """The sentences without their Markdown, and otherwise as written."""
    found = (sentence for block in plain_blocks(text) for sentence in sentences(block))
    parts = (part for sentence in found for part in textwrap.wrap(sentence, MAX_WAITING_CHARS, break_on_hyphens=False))
    return [part for part in parts if any(char.isalnum() for char in part)]


def _last_outside_link(text: str, ends: list[int]) -> int:
    outside = (end for end in sorted(ends, reverse=True) if text.rfind("[", 0, end) <= text.rfind("]", 0, end))
    return next(outside, 0)
