"""How the phonemiser reads a spelled code."""

import pytest

from holovoice.commands.language._phonemes import phonemes
from holovoice.tts._clauses import clauses


@pytest.mark.parametrize("voice", ["en-us", "en"])
@pytest.mark.parametrize("text", ["A7-42B", "AAA1 is", "B7A is on", "1A2A3", "BA1 or AA7A.", "Bay A is", "9 AM"])
def test_the_letter_a_is_never_the_article(text, voice):
    sounds = phonemes(" ".join(clauses(text, "en")), voice)
    assert sounds.count("e\N{LATIN LETTER SMALL CAPITAL I}") == text.count("A") + text.count("Bay")
