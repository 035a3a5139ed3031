"""What Whisper expects before it has heard any words: a vocabulary's own, and the common phrases of its training."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from holovoice.asr._token_tree import Preamble, Tokens, TokenTree, chain
from holovoice.asr._whisper import Encoding, Whisper

MAX_TOKENS = 192  # of the decoder's 448 places, half of which are kept for what is said
LIVE_TOKENS = 32
REMEMBERED = 1024

_PIECES = re.compile(r"'\w+| ?[^\W\d]+| ?\d+| ?[^\w\s]+")  # no token spans two of these


class Primer:
    """A vocabulary's sentences, given to Whisper as if they had just been said.

    Their keys and values are computed once, against meaningless sound. The last few are computed again against
    each utterance, which short commands gain most from, so those come last.
    """

    def __init__(self, whisper: Whisper, meaningless: Encoding, sentences: Sequence[str], language: str) -> None:
        self._whisper, self._meaningless, self._language = whisper, meaningless, language
        ordered = sorted(sentences, key=lambda each: -len(each.split()))
        text = "".join(f" {each[:1].upper()}{each[1:].rstrip('.')}." for each in ordered)
        tokens = (whisper.spec.previous_token, *_tokenize(text, whisper.tokens)[-MAX_TOKENS:])
        tree = TokenTree(whisper, meaningless)
        tree.grow(chain(tokens), wanted=[0])
        self._whole = Preamble(tree.keys_and_values.copy())
        self.preamble = Preamble(self._whole.keys_and_values[:, :-LIVE_TOKENS], tokens[-LIVE_TOKENS:])
        self.priors = lru_cache(REMEMBERED)(self._priors)

    def _priors(self, texts: tuple[Tokens, ...]) -> list[float]:
        """Each text's log-probability when nothing was said: how far Whisper leans to "yes" for any unclear word."""
        paths = TokenTree(self._whisper, self._meaningless, self._whole).score(texts, self._language)
        return [path.score for path in paths]


def _tokenize(text: str, token_bytes: Sequence[bytes]) -> list[int]:
    """Byte-pair encoding. Whisper numbers its tokens in the order of their merging, so no other table is needed."""
    numbers = {each: number for number, each in enumerate(token_bytes)}
    tokens: list[int] = []
    for piece in _PIECES.findall(text):
        parts = [bytes([byte]) for byte in piece.encode(errors="replace")]
        while merges := [(numbers[a + b], i) for i, (a, b) in enumerate(pairwise(parts)) if a + b in numbers]:
            i = min(merges)[1]
            parts[i : i + 2] = [parts[i] + parts[i + 1]]
        tokens += [numbers[part] for part in parts]
    return tokens
