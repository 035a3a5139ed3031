"""Where a reply is cut."""

import pytest

from holovoice.tts._clauses import MAX_CLAUSE, clauses


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Okay, left.", ["Okay, left."]),
        ("Ask Dr. Lee.\nIt is 2.5 mm. ... Go!", ["Ask Dr. Lee.", "It is two point five millimeters.", "Go!"]),
        ("Add approx. 5 by 3 p.m. today.", ["Add approximately five by three P M today."]),
        ("Stop at 5 p.m. Then rest.", ["Stop at five P M.", "Then rest."]),
        ("It is 12 V. 3 are dead.", ["It is twelve volts.", "three are dead."]),
        ("## Next\n- drain\n- fill", ["Next.", "drain.", "fill."]),
        ("When the light turns green, release the valve.", ["When the light turns green,", "release the valve."]),
    ],
)
def test_clauses(text, wanted):
    assert clauses(text, "en") == wanted


def test_no_clause_is_long_even_in_words():
    assert max(map(len, clauses("word " * 200 + "x" * 500 + " 777,777" * 20, "en"))) <= MAX_CLAUSE
