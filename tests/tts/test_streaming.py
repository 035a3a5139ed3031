"""A text that is spoken while it arrives."""

import re

import pytest

from holovoice.tts._clauses import clauses
from holovoice.tts._streaming import MAX_WAITING_CHARS, complete_length, plain_sentences

ANSWER = """## Result
**It is worn. Replace it** by March 21, 2027, at approx. 3.5 mm or -5 °C, as [the guide. Part 2](http://a.example) says.
1. Drain 10-20 L
2. Pay $1,250.50 by 5 p.m. today
- `A7-42B`

| Part | Gap |
| :--- | ---: |
| seal | 2 1/2 in |
"""


def words(texts):
    return re.findall(r"\w+", " ".join(clause for text in texts for clause in clauses(text, "en")))


@pytest.mark.parametrize("size", [1, 2, 3, 7, 20, 1000])
def test_the_words_are_the_same_however_the_text_arrives(size):
    spoken, waiting = [], ""
    for start in range(0, len(ANSWER), size):
        waiting += ANSWER[start : start + size]
        end = complete_length(waiting)
        spoken += plain_sentences(waiting[:end])
        waiting = waiting[end:]
    assert spoken[:2] == ["Result.", "It is worn."]
    assert words([*spoken, *plain_sentences(waiting)]) == words([ANSWER])


@pytest.mark.parametrize("unit", ["x", "[a. B ", "1 "])
def test_a_text_with_no_good_place_is_cut_all_the_same(unit):
    text = unit * 1000
    assert len(text) - complete_length(text) <= MAX_WAITING_CHARS
