"""Splits several commands that were said in one breath into an utterance for each."""

import unicodedata
from dataclasses import replace
from itertools import accumulate, pairwise

from holovoice.commands._match import Match
from holovoice.commands._pointing import pointing_words
from holovoice.runtime.session.turns._outcomes import Accepted
from holovoice.runtime.session.turns._steps import UtteranceEnded


def split_sentence(text: str, match: Match) -> list[tuple[str, Match]]:
    """Each command with its own words."""
    if not match.span:
        return [(text, match)]
    text = unicodedata.normalize("NFKC", text)  # as it was matched
    return [_on_its_own(text, each, each.span) for each in match.commands if each.span]


def split_chain(ended: UtteranceEnded) -> list[UtteranceEnded]:
    """Each command with its own words, pointing words and times."""
    outcome = ended.outcome
    if not isinstance(outcome, Accepted) or not outcome.candidate.match.span:
        return [ended]
    chain = outcome.candidate
    sentences = split_sentence(chain.text, chain.match)
    voice = ended.voice
    starts = [voice.start, *(ended.audio.start + each for each in chain.later_starts)][-len(sentences) :]
    borders = accumulate((min(max(each, voice.start), voice.stop) for each in [*starts, voice.stop]), max)
    # The pointing words are in order, and the first may belong to commands that have fired already.
    counts = [len(pointing_words(*sentence)) for sentence in sentences]
    firsts = accumulate(counts, initial=max(0, len(chain.pointing) - sum(counts)))
    parts = []
    for (text, match), times, words in zip(sentences, pairwise(borders), pairwise(firsts), strict=True):
        candidate = replace(chain, text=text, match=match, pointing=chain.pointing[slice(*words)], later_starts=())
        parts.append(replace(ended, outcome=replace(outcome, candidate=candidate), voice=range(*times)))
    return parts


def _on_its_own(text: str, match: Match, span: range) -> tuple[str, Match]:
    free_text = {range(at.start - span.start, at.stop - span.start): slot for at, slot in match.free_text.items()}
    return text[span.start : span.stop], replace(match, then=(), span=None, free_text=free_text)
