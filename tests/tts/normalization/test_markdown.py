"""Markdown as plain text."""

import pytest

from holovoice.tts.normalization._markdown import plain_blocks


@pytest.mark.parametrize(
    ("text", "blocks"),
    [
        ("**bold**, _it_, `code` and [text](http://a.example/1)", ["bold, it, code and text"]),
        ("# Checks\n- oil\n- -5 °C\n\n1. drain\n2) fill", ["Checks.", "oil.", "-5 °C.", "1. drain.", "2. fill."]),
        ("| Part | Gap |\n|:--|--:|\n| seal | 2 | worn |", ["Part, Gap.", "seal, 2, worn."]),
        ("Open the\nvalve", ["Open the valve"]),
        ("Oil: low\nFuel: full", ["Oil: low.", "Fuel: full"]),
        ("> Take care\n> 5 mm", ["Take care.", "> 5 mm"]),
        ("```sh\nreset\n```", ["reset."]),
        ("**Cut off", ["Cut off"]),
        ("#3 is <5 and >2, x * y", ["#3 is <5 and >2, x * y"]),
    ],
)
def test_marks_go_and_blocks_end_in_a_pause(text, blocks):
    assert plain_blocks(text) == blocks
