"""How likely Whisper finds a text before it has heard any words."""

from functools import lru_cache

from holovoice.asr._search import Tokens
from holovoice.asr._whisper import ROOT, TokenTree, Whisper
from holovoice.models._babble import babble
from holovoice.sync._scheduler import finish

REMEMBERED = 1024


class Prior:
    """Whisper leans towards common phrases: "yes" for any unclear word, "dark rose" for "dark roast".

    Decoding against meaningless sound measures that leaning, so that it can be taken back out.
    """

    def __init__(self, whisper: Whisper) -> None:
        self._whisper = whisper
        self._encoding = finish(whisper.encode(babble()))
        self.scores = lru_cache(REMEMBERED)(self._scores)

    def _scores(self, texts: tuple[Tokens, ...], language: str) -> list[float]:
        """Each text's log-probability, from one decoder call."""
        prompt, end = self._whisper.spec.prompts[language], self._whisper.spec.end_token
        branches = list(enumerate(prompt, ROOT))
        nodes: dict[Tokens, int] = {(): len(prompt) - 1}
        for tokens in texts:
            for length in range(1, len(tokens) + 1):
                if tokens[:length] not in nodes:
                    nodes[tokens[:length]] = len(branches)
                    branches.append((nodes[tokens[: length - 1]], tokens[length - 1]))
        rows = TokenTree(self._whisper, self._encoding).grow(branches)
        return [sum(float(rows[nodes[text[:i]], token]) for i, token in enumerate((*text, end))) for text in texts]
