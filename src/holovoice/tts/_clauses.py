"""Cut a reply into clauses of words, so that the first is heard while the rest are still to be made."""

import re
import textwrap
from collections.abc import Collection

from holovoice.tts.normalization._normalizer import spoken_sentences

SHORT_SENTENCE = 40  # characters, up to which a comma is not worth a cut
MAX_CLAUSE = 120  # bounds the one slice of synthesis that cannot be interrupted


def clauses(text: str, language: str, codes: Collection[str] = ()) -> list[str]:
    """What a voice is given for a text. Each of `codes` is read character by character wherever it is a whole word."""
    found: list[str] = []
    for sentence in spoken_sentences(text, language, codes):
        for part in re.split(r"(?<=[,;:]) ", sentence) if len(sentence) > SHORT_SENTENCE else [sentence]:
            found += textwrap.wrap(part, MAX_CLAUSE, break_on_hyphens=False) if len(part) > MAX_CLAUSE else [part]
    return [clause for clause in found if any(char.isalnum() for char in clause)]
