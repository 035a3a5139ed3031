"""What Whisper expects before it has heard any words: a vocabulary's own, and the common phrases of its training."""

from collections.abc import Sequence
from typing import Self

from holovoice.asr.whisper._model import EncoderOutput, WhisperModel
from holovoice.asr.whisper._token_tree import PromptPrefix, Tokens, TokenTree, chain
from holovoice.sync.scheduler._job import SlicedJob

MAX_TOKENS = 192  # of the decoder's 448 places, half of which are kept for what is said
LIVE_TOKENS = 32
SLICE_TOKENS = 48
MAX_CACHED_PRIORS = 1024


class VocabularyPrompt:
    """A vocabulary's sentences, given to Whisper as if they had just been said.

    Their keys and values are computed once, against synthetic babble. The last few are computed again against
    each utterance, which short commands gain most from, so those come last.
    """

    def __init__(self, whisper: WhisperModel, babble: EncoderOutput, language: str, whole: PromptPrefix) -> None:
        self._whisper = whisper
        self._babble = babble
        self._language = language
        self._whole = PromptPrefix(whole.keys_and_values)
        self._priors = dict[tuple[Tokens, ...], list[float]]()
        self.prefix = PromptPrefix(whole.keys_and_values[:, :-LIVE_TOKENS], whole.tokens[-LIVE_TOKENS:])

    @classmethod
    def decode(
        cls, whisper: WhisperModel, babble: EncoderOutput, sentences: Sequence[str], language: str
    ) -> SlicedJob[Self]:
        ordered = sorted(sentences, key=lambda each: -len(each.split()))
        text = "".join(map(as_whisper_writes, ordered))
        tokens = (whisper.spec.previous_token, *whisper.tokenize(text)[-MAX_TOKENS:])
        tree = TokenTree(whisper, babble)
        for first in range(0, len(tokens), SLICE_TOKENS):
            yield None
            tree.grow(chain(tokens)[first : first + SLICE_TOKENS], wanted=[0])
        return cls(whisper, babble, language, PromptPrefix(tree.keys_and_values.copy(), tokens))

    def priors(self, texts: tuple[Tokens, ...]) -> list[float]:
        """Each text's log-probability when nothing was said: how far Whisper leans to "yes" for any unclear word."""
        if texts not in self._priors:
            if len(self._priors) >= MAX_CACHED_PRIORS:
                self._priors.clear()
            paths = TokenTree(self._whisper, self._babble, self._whole).score(texts, self._language)
            self._priors[texts] = [path.score for path in paths]
        return self._priors[texts]


def as_whisper_writes(sentence: str) -> str:
    return f" {sentence[:1].upper()}{sentence[1:].rstrip('.')}."
