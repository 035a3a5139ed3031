"""The decoder's state for hypotheses that share their beginnings. One call extends them all."""

import math
from collections.abc import Container, Sequence
from typing import NamedTuple

import numpy as np

from holovoice._arrays import Floats
from holovoice.asr.whisper._model import EncoderOutput, WhisperModel

# the parents of first nodes
ROOT = -1
AFTER_PREFIX = -2
SPARE_PLACES = 96

Tokens = tuple[int, ...]


class Hypothesis(NamedTuple):
    """A sequence of tokens that Whisper might write, with its score."""

    tokens: Tokens = ()
    score: float = 0.0  # log-probability, summed over the spellings that were merged into this one
    surprise: float = 0.0  # the furthest that one of its tokens fell behind the likeliest there


class PromptPrefix(NamedTuple):
    """Text that Whisper takes for earlier speech: the keys and values of a decoded part, and the remaining tokens."""

    keys_and_values: Floats
    tokens: Tokens = ()


class TreeLeaf(NamedTuple):
    """A node of the token tree that can be extended, with the scores of the next token."""

    node: int
    row: Floats  # the log-probabilities of what may follow it


class TreeStart(NamedTuple):
    """The first two leaves of a token tree, without and with the vocabulary prompt."""

    no_speech: float
    plain: TreeLeaf
    primed: TreeLeaf  # after the prefix, if there is one


def chain(tokens: Sequence[int], parent: int = ROOT, first: int = 0) -> list[tuple[int, int]]:
    """Branches that follow each other, for nodes that will be numbered from `first`."""
    return [(first + i - 1 if i else parent, token) for i, token in enumerate(tokens)]


class TokenTree:
    """The decoder's key-value cache for hypotheses that share prefixes, under a tree-shaped attention mask."""

    def __init__(self, whisper: WhisperModel, encoding: EncoderOutput, prefix: PromptPrefix | None = None) -> None:
        self._whisper = whisper
        self._inputs = dict(encoding.decoder_inputs)
        self._prefix = prefix
        spec = whisper.spec
        self._positions = len(encoding.features)
        self._names = [f"{kind}{i}" for i in range(spec.decoder_layers) for kind in ("keys", "values")]
        empty = np.empty((len(self._names), 0, spec.heads, spec.head_width), np.float32)
        self._cache = prefix.keys_and_values if prefix else empty
        self._settled = self._cache.shape[1]
        # The places in the cache that each node attends to.
        self._lineages = {ROOT: np.arange(0), AFTER_PREFIX: np.arange(self._settled)}

    def __len__(self) -> int:
        return len(self._lineages) - 2

    @property
    def keys_and_values(self) -> Floats:
        return self._cache[:, : self._settled + len(self)]

    def start(self, language: str) -> TreeStart:
        """Feed the prompt, both alone and after the prefix."""
        branches = chain(prompt := self._whisper.spec.prompts[language])
        if self._prefix:
            branches += chain([*self._prefix.tokens, *prompt], AFTER_PREFIX, len(prompt))
        ends = len(prompt) - 1, len(branches) - 1
        first, *rows = self.grow(branches, wanted=[0, *ends])
        return TreeStart(math.exp(first[self._whisper.spec.no_speech_token]), *map(TreeLeaf, ends, rows))

    def attention(self, tokens: Tokens, language: str) -> Floats:
        """Where each head looks as it writes each token, and then the end. The tree must be new."""
        prompt = self._whisper.spec.prompts[language]
        self.grow(chain([*prompt, *tokens]), range(len(prompt) - 1, len(prompt) + len(tokens)))
        return self._attention[:, :, -self._positions :]

    def score(self, texts: Sequence[Tokens], language: str, uncounted: Container[int] = ()) -> list[Hypothesis]:
        """Each text but for its uncounted places, after any prefix. The tree must be new."""
        branches = chain(
            [*(self._prefix.tokens if self._prefix else ()), *self._whisper.spec.prompts[language]], AFTER_PREFIX
        )
        nodes: dict[Tokens, int] = {(): len(branches) - 1}
        for tokens in texts:
            for length in range(1, len(tokens) + 1):
                if tokens[:length] not in nodes:
                    nodes[tokens[:length]] = len(branches)
                    branches.append((nodes[tokens[: length - 1]], tokens[length - 1]))
        end = self._whisper.spec.end_token
        rows = dict(zip(nodes, self.grow(branches, list(nodes.values()))[:, : end + 1], strict=True))
        paths = []
        for text in texts:
            steps = np.array([(rows[text[:i]][token], rows[text[:i]].max()) for i, token in enumerate((*text, end))])
            steps[[i in uncounted for i in range(len(steps))]] = 0
            paths.append(Hypothesis(text, float(steps[:, 0].sum()), float(np.diff(steps).max())))
        return paths

    def grow(self, branches: Sequence[tuple[int, int]], wanted: Sequence[int] | None = None) -> Floats:
        """Add a node for each (parent node, token), numbered on from `len(self)`. Return what may follow each."""
        old = self._settled + len(self)
        places = []
        new = old + len(branches)
        mask = np.full((len(branches), new), -np.inf, np.float32)
        for row, (parent, _) in enumerate(branches):
            lineage = self._lineages[len(self)] = np.append(self._lineages[parent], old + row)
            mask[row, lineage] = 0
            places.append(len(lineage) - 1)
        self._inputs.update(zip(self._names, self._cache[:, :old], strict=True))
        self._inputs.update(x=self._whisper.embed([token for _, token in branches], places), mask=mask)
        rows = np.array(range(len(branches)) if wanted is None else wanted, np.int64)
        *keys_and_values, self._attention, log_probabilities = self._whisper.decoder.run(
            {**self._inputs, "wanted": rows}
        )
        if new > self._cache.shape[1]:  # always so at first, which leaves the prefix's own array unwritten
            grown = np.empty((len(self._names), new + SPARE_PLACES, *self._cache.shape[2:]), np.float32)
            grown[:, :old] = self._cache[:, :old]
            self._cache = grown
        self._cache[:, old:new] = keys_and_values
        return log_probabilities
