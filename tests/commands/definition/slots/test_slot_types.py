"""What each slot type makes of the ways in which it is said and written."""

import random
import re

import pytest
from support import active_grammar, sentences, vocabulary
from unicode_rbnf import FormatPurpose

from holovoice import HoloVoiceError
from holovoice.commands.definition.slots._base import Continuation
from holovoice.commands.language._number_words import in_words

PART, SERIAL = '{code: "[A-Z][0-9]-[0-9]{2}[A-Z]"}', '{code: "[0-9]{4,6}"}'
GAP, ORDINAL = "{range: {from: -5, to: 5, decimals: 2}}", "{range: {from: 1, to: 40, ordinal: true}}"
WHOLE, TENTHS = "{range: {from: 0, to: 9999}}", "{range: {from: 0, to: 200, fractions: tenths}}"
TIME, DATE, DURATION = "{time: true}", "{date: true}", "{duration: true}"


def source(slot_type, language="en"):
    return sentences("set {x}", rest=f"language: {language}\nlists: {{x: {slot_type}}}")


def value(slot_type, text, language="en"):
    match = active_grammar(source(slot_type, language)).match(f"set {text}")
    return match and match.slots["x"]


CASES = {
    PART: {
        "alpha seven dash four two bravo": "A7-42B",
        "A seven forty-two B": "A7-42B",
        "K742S": "K7-42S",
        "X-ray niner dash five five kilo.": "X9-55K",
        "oh seven double oh O": "O7-00O",
        "A7-4B": None,
        "A7-421B": None,
    },
    SERIAL: {
        "zero zero four one seven": "00417",
        "four oh seven one": "4071",
        "three double eight, two six": "38826",
        "triple 5, 12": "55512",
        "15,217": "15217",
        "200 50": "20050",
        "four one": None,
        "forty two one": None,
        "41.25": None,
    },
    '{code: "(AB|C)[1-3]?/\\\\d{2}"}': {"A B two slash one five": "AB2/15", "C 15": "C/15", "C 4 15": None},
    GAP: {
        "minus one point two five": -1.25,
        "negative 1.25": -1.25,
        "point five": 0.5,
        "-.5": -0.5,
        "two point five, I mean point six": None,
        "two point zero": 2,
        "zero point oh five": 0.05,
        "three point twenty five": 3.25,
        "two and a half": 2.5,
        "7.5": None,
        "1.255": None,
    },
    ORDINAL: {"twenty first": 21, "21st": 21, "third": 3, "twenty one": None, "forty first": None},
    WHOLE: {
        "sixty two thirty one": 6231,
        "62-31": 6231,
        "eight two four two": 8242,
        "seven oh three": 703,
        "four fifty six": 456,
        "twelve hundred": 1200,
        "200, and 50": 250,
        "200 50": 250,
        "2 thousand 6": 2006,
        "1,250": 1250,
        "12.0": 12,
        "12.5": None,
        "12,5": None,
        "3/4": None,
        "12½": None,
        "5-10": None,
        "3:30": None,
        "12. 5": None,
        "minus five": None,
        "ten thousand": None,
    },
    "{range: {from: 1000, to: 3000}}": {"two hundred": None, "twenty five": None, "twenty twenty": 2020},
    TENTHS: {"12, point 5": 12.5, "12, 0.5": 12.5, "one two zero point five": 120.5, "0.05": None, "100 and 5": 105},
    TIME: {
        "two thirty P M": "14:30",
        "2:30 p.m.": "14:30",
        "2.30pm": "14:30",
        "half past two in the afternoon": "14:30",
        "fourteen thirty": "14:30",
        "905": "09:05",
        "nine oh five": "09:05",
        "13": "13:00",
        "twelve fifteen AM": "00:15",
        "a quarter to five pm": "16:45",
        "ten to midnight": "23:50",
        "noon": "12:00",
        "eleven at night": "23:00",
        "seven o'clock": "07:00",
        "25:00": None,
        "22 3": None,
        "2:30 pm, no, 3:30": None,
        "2:30 pm, no, 3 pm": "15:00",
        "14:75": None,
    },
    DATE: {
        "March twenty first twenty twenty seven": "2027-03-21",
        "March 21st, 2027": "2027-03-21",
        "the third of May": "--05-03",
        "1 June two thousand and nine": "2009-06-01",
        "February 29": "--02-29",
        "February 29, 2027": None,
        "April 31st": None,
        "March 3 2027, no, March 4": None,
    },
    DURATION: {
        "two and a half minutes": 150,
        "2.5 minutes": 150,
        "an hour and ten minutes": 4200,
        "an hour and a half": 5400,
        "half an hour": 1800,
        "a quarter of an hour": 900,
        "1 hour, 2 minutes and 3 seconds": 3723,
        "twenty seconds": 20,
        "ten seconds and two hours": None,
        "minus five minutes": None,
        "ten": None,
        "five, ten minutes": None,
        "one hour ten minutes no twenty minutes": None,
        "ten minutes, no, an hour": 3600,
    },
}


@pytest.mark.parametrize(("slot_type", "text"), [(kind, text) for kind, cases in CASES.items() for text in cases])
def test_a_slot_gets_what_was_said_or_nothing(slot_type, text):
    found, expected = value(slot_type, text), CASES[slot_type][text]
    assert (found, type(found)) == (expected, type(expected))


@pytest.mark.parametrize("language", ["en", "de", "es", "fr", "it", "pt", "nl", "zh"])
def test_numbers_decimals_ordinals_and_codes_work_in_each_language(language):
    rng = random.Random(language)
    for number in (rng.randrange(10 ** rng.randint(1, 9)) for _ in range(40)):
        assert value("{range: {from: 0, to: 999999999}}", in_words(number, language)[0], language) == number
    for number in (rng.randint(0, 499) / 100 for _ in range(20)):
        assert value(GAP, in_words(number, language)[0], language) == number
    assert value(GAP, in_words(-3, language)[0], language) == -3
    for number in range(1, 41):
        assert value(ORDINAL, in_words(number, language, FormatPurpose.ORDINAL)[0], language) == number
    assert value(SERIAL, " ".join(in_words(digit, language)[0] for digit in (0, 3, 7, 9)), language) == "0379"


def test_marks_in_numbers_follow_the_language():
    wide = "{range: {from: 0, to: 9999, decimals: 2}}"
    assert [value(wide, text, "de") for text in ("1,25", "1.25", "1.250", "1.250,5")] == [1.25, 1.25, 1250, 1250.5]
    assert value(wide, "1,250.5") == 1250.5


@pytest.mark.parametrize(
    ("slot_type", "text", "continuation"),
    [
        (TENTHS, "twelve", Continuation.VALUE),
        (TENTHS, "12.5", Continuation.NONE),
        (WHOLE, "one hundred", Continuation.VALUE),
        (WHOLE, "8242", Continuation.NONE),
        (SERIAL, "1234", Continuation.VALUE),
        (SERIAL, "123456", Continuation.NONE),
        (PART, "A7-42B", Continuation.NONE),
        (TIME, "2:30", Continuation.VALUE),
        (TIME, "2:30 PM", Continuation.NONE),
    ],
)
def test_only_what_may_be_unfinished_is_held(slot_type, text, continuation):
    assert active_grammar(source(slot_type)).match(f"set {text}").continuation == continuation


@pytest.mark.parametrize(
    ("slot_type", "cause"),
    [
        ('{code: "[A-Z]+"}', "no upper limit"),
        ('{code: "A.B"}', "any character"),
        ('{code: "(AB"}', "never closed"),
        ('{code: "[^A]"}', "cannot be said"),
        ('{code: "A{3,1}"}', "not a count"),
        ('{code: "((A{60}){60}){60}"}', "limit of 64"),
        ('{code: ""}', "no letters or digits"),
        ("{code: A, time: true}", "both 'code' and 'time'"),
        ("{range: {from: 0, to: 9, decimals: 7}}", "from 0 to 6"),
        ("{range: {from: 0, to: 9, decimals: 1, step: 2}}", "cannot go with"),
        ("{range: {from: -1, to: 9, ordinal: true}}", "cannot be negative"),
    ],
)
def test_a_bad_slot_type_is_named_with_its_line(slot_type, cause):
    with pytest.raises(HoloVoiceError, match=f"test.yaml:4: .*{re.escape(cause)}"):
        vocabulary(source(slot_type))


@pytest.mark.parametrize("slot_type", [TIME, DATE, DURATION])
def test_the_calendar_types_say_that_they_need_english(slot_type):
    with pytest.raises(HoloVoiceError, match="understood only in en"):
        vocabulary(source(slot_type, "de"))


@pytest.mark.parametrize("slot_type", CASES)
def test_the_example_of_a_slot_type_is_one_of_its_values(slot_type):
    assert active_grammar(source(slot_type)).match(vocabulary(source(slot_type)).examples["I0"])
