"""Neighbouring slots, chains, corrections and urgent words, from text."""

import pytest
from support import active_grammar, sentences

from holovoice.commands._spotting import spot_urgent

ROBOT = """
intents:
  Stop: {urgent: true, data: [{sentences: [stop]}]}
  StopFollowing: {data: [{sentences: [stop following me, go to the bus stop]}]}
  Next: {data: [{sentences: ["next [step]"]}]}
  Select: {data: [{sentences: ["select the {part}"]}]}
  On: {data: [{sentences: ["{part} on"]}]}
  Rotate: {data: [{sentences: ["rotate it {1..360:degrees} degrees"]}]}
  Note: {data: [{sentences: ["add a note {text}"]}]}
  Code: {data: [{sentences: ["code {0..9:a} {0..9:b} [{0..9:c}]"]}]}
  Alarm: {data: [{sentences: ["remind me at {1..12:hour} [[oh] {0..59:minute}]"]}]}
  Bay: {data: [{sentences: ["bay {letter} {digit:b} {digit:d}"]}]}
lists:
  part: {values: [pump, valve, hatch]}
  text: {wildcard: true}
  letter: {values: [A, B]}
  digit: {values: [two, four]}
"""


def meaning(text, source=ROBOT):
    match = active_grammar(source).match(text)
    return [(each.intent, *each.slots.values()) for each in match.commands] if match else []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("code 588", [("Code", 5, 8, 8)]),
        ("code 007", [("Code", 0, 0, 7)]),
        ("code five eighty-eight", [("Code", 5, 8, 8)]),
        ("code 5.8", []),
        ("remind me at 9:05", [("Alarm", 9, 5)]),
        ("remind me at 115", [("Alarm", 1, 15)]),
        ("remind me at 13", []),
        ("bay B42", [("Bay", "B", "four", "two")]),
        ("Next step, next step. Next.", [("Next",)] * 3),
        ("select the pump and rotate it 90 degrees", [("Select", "pump"), ("Rotate", 90)]),
        ("select the valve, then next", [("Select", "valve"), ("Next",)]),
        ("and then select the hatch", [("Select", "hatch")]),
        ("next and add a note stop and next", [("Next",), ("Note", "stop and next")]),
        ("select the pump and jump", []),
        ("select the pump and", []),
        ("select the pump no the valve", [("Select", "valve")]),
        ("select the pump, no, sorry, select the hatch", [("Select", "hatch")]),
        ("rotate it 20, I mean 30 degrees", [("Rotate", 30)]),
        ("rotate it twenty degrees, no, thirty", [("Rotate", 30)]),
        ("rotate it 20 degrees, no, 30 degrees, and next", [("Rotate", 30), ("Next",)]),
        ("rotate it 20 degrees, no, 500", []),
        ("rotate it 20 degrees, no", []),
        ("pump no valve", []),
        ("select the pump, no valve", []),
        ("select the pump, no, valve", [("Select", "valve")]),
    ],
)
def test_each_word_reaches_its_slot_and_its_command(text, expected):
    assert meaning(text) == expected


def test_neither_a_chain_nor_a_correction_is_waited_for():
    assert not any(active_grammar(ROBOT).match(text).can_go_on for text in ("select the pump", "rotate it 5 degrees"))


def test_chains_can_be_turned_off():
    assert meaning("next and next", ROBOT + "chains: false") == []


def test_numbers_in_a_row_are_no_chain():
    assert meaning("1 2 5", sentences("{1..99:n}")) == []
    assert meaning("12 then 5", sentences("{1..99:n}")) == [("I0", 12), ("I0", 5)]


def test_a_no_that_is_a_command_is_no_correction():
    source = sentences("{w}", rest="lists: {w: {values: [left, no, up]}}")
    assert meaning("left no up", source) == [("I0", "left"), ("I0", "no"), ("I0", "up")]


@pytest.mark.parametrize("text", ["minus 90", "-90", "negative forty five", "500", "1000000", "12.5"])
def test_a_value_out_of_range_names_its_slot(text):
    match = active_grammar(ROBOT).match_or_explain(f"next and rotate it {text} degrees")
    assert match.out_of_range[:2] == ("degrees", "from 1 to 360")


@pytest.mark.parametrize(
    ("text", "extent", "fires"),
    [
        ("no no stop", "whole", True),
        ("Wait, stop it now!", "whole", True),
        ("No, don't do that. Stop!", "whole", True),
        ("stop, don't move", "whole", True),
        ("don't stop", "whole", False),
        ("do not ever stop it", "whole", False),
        ("the stopwatch is broken", "whole", False),
        ("well stop following me now", "whole", False),
        ("I said go to the bus stop", "whole", False),
        ("so add a note stop the pump", "whole", False),
        ("hey stop it now", "beginning", True),
        ("the stop watching", "beginning", False),
        ("hey stop", "beginning", False),
        ("hey stop following", "beginning", False),
        ("stop the thing over", "middle", False),
        ("so I think you stop the thing", "middle", True),
    ],
)
def test_an_urgent_word_is_found_among_others(text, extent, fires):
    assert bool(spot_urgent(text, active_grammar(ROBOT), extent)) == fires
