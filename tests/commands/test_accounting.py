"""No word that changes the meaning is dropped, however well the rest fits."""

import random

import pytest
from support import active_grammar, sentences

from holovoice.commands._accounting import account_for, takes_a_word_for_letters

SOURCE = sentences(
    "(lock|connect|open|start) the (arm|valve|pump)",
    "increase the pressure",
    "rotate it {degrees} degrees",
    "gap is {gap} millimetres",
    "go to bay (B|X)",
    "don't wait",
    "take a photo",
    "compute",
    "add a note {text}",
    rest="lists: {degrees: {range: {from: -360, to: 360}},"
    " gap: {range: {from: 0, to: 20, decimals: 2}}, text: {wildcard: true}}",
)


def account(heard, sentence):
    grammar = active_grammar(SOURCE)
    return account_for(heard, sentence, grammar.match(sentence), grammar)


@pytest.mark.parametrize(
    ("heard", "sentence"),
    [
        ("Unlock the arm.", "Lock the arm."),
        ("Un-lock the arm.", "Lock the arm."),
        ("Disconnect the pump", "Connect the pump"),
        ("Decrease the pressure", "Increase the pressure"),
        ("Don't start the pump.", "Start the pump."),
        ("Never open a valve", "Open the valve"),
        ("No open the valve", "Open the valve"),
        ("Wait.", "Don't wait."),
        ("Rotate it minus 90 degrees", "Rotate it 90 degrees"),
        ("Rotated -90 degrees", "Rotate it 90 degrees"),
        ("Rotated sixty degrees", "Rotate it 16 degrees"),
        ("Gap is 0.05 millimeters", "Gap is 0.5 millimetres"),
        ("Gap is 12 point 5 millimeters", "Gap is 12 millimetres"),
        ("Go to bay D", "Go to bay B"),
        ("Take a photo of my good side", "Take a photo"),
        ("Open the valve halfway", "Open the valve"),
        ("Computer", "Compute"),
        ("Open the first valve", "Open please the valve"),
        ("Lock the", "Lock the arm"),
        ("Don't add a note hello", "Add a note hello"),
    ],
)
def test_a_meaningful_word_is_never_left_over(heard, sentence):
    assert account(heard, sentence).dropped


@pytest.mark.parametrize(
    ("heard", "sentence"),
    [
        ("Look the arm, please.", "Lock the arm."),
        ("Rotated two hundred and fifty degrees", "Rotate it 250 degrees"),
        ("Cap is 0.5 mm", "Gap is zero point five millimetres"),
        ("Do not weight", "Don't wait"),
        ("Go 2 Bay B", "Go to bay B"),
        ("At a note it is not 5 bar", "Add a note it is now 9 bar"),
    ],
)
def test_a_misheard_or_respelled_word_is_left_to_the_confidence(heard, sentence):
    found = account(heard, sentence)
    assert (found.dropped, found.sound_distance < 0.7) == ("", True)


@pytest.mark.parametrize("seed", range(200))
def test_changing_one_meaningful_word_never_leaves_the_original(seed):
    rng = random.Random(seed)
    verb, part, number = rng.choice(["lock", "connect", "open"]), rng.choice(["arm", "pump"]), rng.randint(1, 19)
    digit, negation = rng.randint(1, 9), rng.choice(["don't", "do not", "never"])
    sentence, changed = rng.choice(
        [
            (f"{verb} the {part}", f"{rng.choice(['un', 'dis', 're'])}{verb} the {part}"),
            (f"{verb} the {part}", f"{negation} {verb} the {part}"),
            (f"rotate it {number} degrees", f"{negation} rotate it {number} degrees"),
            (f"rotate it {number} degrees", f"rotate it {rng.choice(['-', 'minus ', 'negative '])}{number} degrees"),
            (f"rotate it -{number} degrees", f"rotate it {number} degrees"),
            (f"rotate it {number} degrees", f"rotate it {number}{digit} degrees"),
            (f"rotate it {number} degrees", f"rotate it {number + digit * 100} degrees"),
            (f"rotate it {number} degrees", f"rotate it {number}{rng.choice(['.', ' point '])}{digit} degrees"),
            (f"gap is {number}.{digit} millimetres", f"gap is {number}.0{digit} millimetres"),
        ]
    )
    typed = active_grammar(SOURCE).match(changed)
    assert typed is None or typed.meaning != active_grammar(SOURCE).match(sentence).meaning
    assert account(changed, sentence).dropped, changed


@pytest.mark.parametrize(
    ("text", "is_a_word"),
    [("code okay", True), ("code O-K-A-Y", False), ("code CODE", False), ("code be E, C, D", False)],
)
def test_a_word_is_not_taken_for_spelled_letters(text, is_a_word):
    grammar = active_grammar(sentences("code {c}", rest='lists: {c: {code: "[A-Z]{4}"}}'))
    assert takes_a_word_for_letters(text, grammar.match(text), grammar) == is_a_word
