"""Beam search over the tokens that a vocabulary allows, beside Whisper's own unconstrained guess."""

import codecs
import math
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

import numpy as np

from holovoice._arrays import Floats
from holovoice.asr.whisper._model import EncoderOutput, WhisperModel
from holovoice.asr.whisper._token_tree import Hypothesis, PromptPrefix, Tokens, TokenTree, TreeLeaf
from holovoice.commands.grammar._automaton import Automaton, AutomatonCursor
from holovoice.commands.language._symbols import is_spoken

BEAM_WIDTH = 4
NARROW_WIDTH = 2
BEAM_MARGIN = 8.0  # nats behind the best path, at which another is dropped
COMPLETE_MARGIN = 4.0  # nats behind a whole command, at which a path could not even be its rival
FREE_MARGIN = 30.0  # nats behind the free guess, at which even the best is
MAX_SURPRISE = 13.0  # nats behind the likeliest token, at which another is not tried
MAX_TRIED = 1000  # tokens after one path

# Brackets and stars are left out, since Whisper writes other sounds in them: "(door closes)".
_PUNCTUATION = frozenset(" .,!?-:;/'\u2019\u2212\u00bf\u00a1\u3001\u3002\uff01\uff0c\uff1f")


class _Branch(NamedTuple):
    """One hypothesis in the beam, with its position in the grammar."""

    path: Hypothesis
    cursor: AutomatonCursor
    pending: bytes = b""  # the beginning of a character that spans tokens


@dataclass
class SearchResult:
    """What a search found: Whisper's unconstrained guess, and the complete commands in the beam."""

    no_speech: float
    free: Hypothesis = field(default_factory=Hypothesis)
    free_ended: bool = False  # otherwise it ran into the cap, as a looping decoder does
    commands: list[Hypothesis] = field(default_factory=list)
    unfinished: float = -math.inf  # the best score for a command's beginning, with nothing after it


def search(
    whisper: WhisperModel,
    encoding: EncoderOutput,
    language: str,
    max_tokens: int,
    automaton: Automaton | None = None,
    prefix: PromptPrefix | None = None,
    width: int = BEAM_WIDTH,
) -> Generator[None, None, SearchResult]:
    """One decoder call for each step, whatever the number of paths. With no automaton, this is greedy decoding.

    Only the beam follows the prefix, which Whisper may echo whatever it hears.
    """
    tree = TokenTree(whisper, encoding, prefix)
    no_speech, free, primed = tree.start(language)
    result = SearchResult(no_speech)
    end = whisper.spec.end_token
    tips = {Hypothesis().tokens: primed}
    beam = _Beam(whisper.tokens, automaton, result, width) if automaton else None
    for _ in range(min(max_tokens, whisper.max_tokens)):
        yield
        if not result.free_ended:
            tokens, score, _ = result.free
            token = int(free.row[: end + 1].argmax())
            result.free_ended = token == end
            result.free = Hypothesis(tokens if token == end else (*tokens, token), score + float(free.row[token]))
        wanted = beam.extend({tokens: tip.row[: end + 1] for tokens, tip in tips.items()}) if beam else []
        branches = [(tips[tokens[:-1]].node, tokens[-1]) for tokens in wanted]
        branches += [] if result.free_ended else [(free.node, result.free.tokens[-1])]
        if not branches:
            break
        grown = list(map(TreeLeaf, count(len(tree)), tree.grow(branches)))
        tips = dict(zip(wanted, grown, strict=False))
        free = grown[-1]
    return result


class _Beam:
    """The best few hypotheses that the grammar allows, which grow by one token at each step."""

    def __init__(self, token_bytes: list[bytes], automaton: Automaton, result: SearchResult, width: int) -> None:
        self._token_bytes = token_bytes
        self._automaton = automaton
        self._result = result
        self._branches = [_Branch(Hypothesis(), automaton.start())]
        self._width = width

    def extend(self, rows: dict[Tokens, Floats]) -> list[Tokens]:
        """Add a token to each path, note those that can end, and return those that go on."""
        for branch in self._branches:
            self._end(branch, rows[branch.path.tokens])
        best = max((path.score for path in self._result.commands), default=-math.inf)
        floor = max(best - COMPLETE_MARGIN, self._result.free.score - FREE_MARGIN)
        children = []
        for branch in self._branches:
            for child in self._children(branch, rows[branch.path.tokens], floor):
                floor = max(floor, child.path.score - BEAM_MARGIN)
                children.append(child)
        merged: dict[object, _Branch] = {}
        for child in sorted(children, key=_rank):
            key = (child.cursor.symbols, bool(child.cursor.context.separators), child.pending)
            if same := merged.get(key):  # another case or spacing of the same words
                total = float(np.logaddexp(same.path.score, child.path.score))
                child = same._replace(path=same.path._replace(score=total))
            merged[key] = child
        self._branches = [each for each in sorted(merged.values(), key=_rank)[: self._width] if each.path.score > floor]
        return [branch.path.tokens for branch in self._branches]

    def _end(self, branch: _Branch, row: Floats) -> None:
        tokens, score, surprise = branch.path
        score += float(row[-1])
        if branch.cursor.state.is_complete and not branch.pending:
            self._result.commands.append(Hypothesis(tokens, score, max(surprise, float(row.max() - row[-1]))))
        elif branch.cursor.symbols:
            self._result.unfinished = max(self._result.unfinished, score)

    def _children(self, branch: _Branch, row: Floats, floor: float) -> Iterator[_Branch]:
        """Try tokens from the likeliest down, which costs the same for ten names as for ten thousand."""
        tokens, score, surprise = branch.path
        top = float(row.max())
        found = 0
        lowest = max(top - MAX_SURPRISE, floor - score)
        likely = np.flatnonzero(row[:-1] > lowest)
        likely = likely[np.argsort(-row[likely])[:MAX_TRIED]]
        for token, step in zip(likely.tolist(), row[likely].tolist(), strict=True):
            if step <= lowest or found == 2 * self._width:
                return
            if after := self._advance(branch.cursor, branch.pending + self._token_bytes[token]):
                found = found + 1
                lowest = max(lowest, step - BEAM_MARGIN)
                yield _Branch(Hypothesis((*tokens, token), score + step, max(surprise, top - step)), *after)

    def _advance(self, cursor: AutomatonCursor, encoded: bytes) -> tuple[AutomatonCursor, bytes] | None:
        try:
            text, used = codecs.utf_8_decode(encoded, "strict", False)
        except UnicodeDecodeError:
            return None
        after = self._automaton.advance(cursor, text)
        pending = encoded[used:]
        if after is None or not all(char in _PUNCTUATION or is_spoken(char) for char in text):
            return None
        return None if pending and not after.state.expects(pending) else (after, pending)


def _rank(branch: _Branch) -> float:
    return -branch.path.score
