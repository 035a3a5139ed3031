"""Finds an urgent command among other words, as in "no no stop"."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from holovoice.commands._active_grammar import ActiveGrammar
from holovoice.commands._match import Match
from holovoice.commands.definition.slots._base import Continuation
from holovoice.commands.language._words import is_negation, word_spans

WORDS_BEFORE_CUT = 2  # audio that ends in "the stopwatch is" may be heard as "the stop watching"
MAX_WORDS = 100  # more than can be said in one utterance. The work grows with their square
NEGATION_REACH = 3  # words: "don't you ever stop"

# How much of an utterance a text is. Where the audio was cut, the word at the cut may be only half of one.
Extent = Literal["whole", "beginning", "middle"]


def spot_urgent(text: str, grammar: ActiveGrammar, extent: Extent = "whole") -> Match | None:
    """The first urgent command that is neither negated nor a part of another command. Its `span` says where it is."""
    if not grammar.has_urgent:
        return None
    spans = word_spans(text, grammar.language)
    if len(spans) > MAX_WORDS:
        return None
    found = list(_commands_within(text, spans, grammar))
    for words, match in found:
        if not (match and match.is_urgent) or _is_negated(text, spans, words, grammar.language):
            continue
        is_at_cut = words.stop > len(spans) - WORDS_BEFORE_CUT or (extent == "middle" and words.start < NEGATION_REACH)
        around = [other for its, other in found if its.start <= words.start and words.stop <= its.stop and its != words]
        if (extent != "whole" and (is_at_cut or None in around)) or any(each and not each.is_urgent for each in around):
            continue
        continuation = Continuation.WORDS if None in around else Continuation.NONE
        return replace(
            match, span=range(spans[words.start].start, spans[words.stop - 1].stop), continuation=continuation
        )
    return None


def _commands_within(text: str, spans: list[range], grammar: ActiveGrammar) -> Iterator[tuple[range, Match | None]]:
    """Each run of words that is a command, and with None, each last run that is only the beginning of one."""
    automaton = grammar.unchained.automaton
    for first, start in enumerate(spans):
        cursor = automaton.start()
        read_until = start.start
        for last, span in enumerate(spans[first:], first):
            if not (after := automaton.advance(cursor, text[read_until : span.stop])):
                break
            cursor = after
            read_until = span.stop
            if cursor.state.is_complete and (match := grammar.unchained.match(text[start.start : span.stop])):
                yield range(first, last + 1), match
                if match.free_text:  # it takes all the rest
                    yield range(first, len(spans)), match
                    break
            elif last == len(spans) - 1:
                yield range(first, last + 1), None


def _is_negated(text: str, spans: list[range], words: range, language: str) -> bool:
    start = spans[words.start].start
    for distance, span in enumerate(reversed(spans[max(0, words.start - NEGATION_REACH) : words.start])):
        is_same_clause = not distance or not re.search("[.,;!?]", text[span.stop : start])
        if is_same_clause and is_negation(text[span.start : span.stop], language):
            return True
    following = spans[words.stop : words.stop + 1] if language != "en" else []  # "stopp nicht", "arrête pas"
    return any(is_negation(text[spans[words.stop - 1].stop : span.stop].strip(), language) for span in following)
