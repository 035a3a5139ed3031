"""What is said for what is written."""

# ruff: noqa: RUF001, SIM905

import random
import re
import subprocess
import sys
import time

import pytest

from holovoice.tts.normalization import _normalizer
from holovoice.tts.normalization._normalizer import spoken_sentences

ENGLISH = r"""
$500 | five hundred dollars
$1.50 | one dollar and fifty cents
$0.99 | ninety-nine cents
£1.01 | one pound and one penny
€20 or 20 € | twenty euros or twenty euros
$2.5M | two point five million dollars
$3 billion | three billion dollars
$1.505 | one point five zero five dollars
-$5 and $-5 | minus five dollars and minus five dollars
$10-20 | ten to twenty dollars
$5 - 10 left | five dollars - ten left
USD 5/kg | five dollars per kilogram
a $500 repair | a five hundred dollar repair
30 psi | thirty pounds per square inch
in psi | in pounds per square inch
5 mm, 1 mm | five millimeters, one millimeter
a 5 mm bolt | a five millimeter bolt
12 V, 12V | twelve volts, twelve volts
40 Nm, 40 nm | forty newton meters, forty nanometers
3000 rpm | three thousand revolutions per minute
60 km/h | sixty kilometers per hour
5 L/min | five liters per minute
9.8 m/s² | nine point eight meters per second squared
20°C | twenty degrees Celsius
5 m² | five square meters
50% | fifty percent
5'10" | five feet ten inches
say "5" now | say "five" now
It is 2 in. | It is two inches.
Put 2 in the box, and plug cable 2 in. | Put two in the box, and plug cable two in.
5A in Bay 7A. | five amps in Bay seven A.
45°30' | forty-five degrees thirty minutes
-5, +3, ±0.2 | minus five, plus three, plus or minus zero point two
T=-5 (−3) | T equals minus five (minus three)
It is - 5 °C | It is minus five degrees Celsius
-5xyz | minus five X Y Z
<5 and ≥ 3 | less than five and greater than or equal to three
> 5 mm | greater than five millimeters
~4 & #3 | about four and number three
3 × 4, 2*3*4 | three times four, two times three times four
10x20 mm | ten by twenty millimeters
10 - 3 = 7 | ten minus three equals seven
1e-3 | one times ten to the power of minus three
1/2, ½ | one half, one half
3/4" | three quarters of an inch
2 1/2, 2½ mm, 1-1/2" | two and a half, two and a half millimeters, one and a half inches
5/16 | five sixteenths
24/7 | twenty-four slash seven
Step 1/4 | Step one of four
10-20 mm | ten to twenty millimeters
5–7 | five to seven
-5--2 °C | minus five to minus two degrees Celsius
5%-10% | five percent to ten percent
14:30 | fourteen thirty
9:05 am | nine oh five A-M
at 5 p.m. Monday | at five P M Monday
9:00-17:00 | nine o'clock to seventeen hundred
3:1, scale 1:50 | three to one, scale one to fifty
2027-03-21 | March twenty-first, twenty twenty-seven
--05-03, --02-29 | May third, February twenty-ninth
Mar. 21, 2027 | March twenty-first, twenty twenty-seven
on 3 May | on the third of May
since 1999 | since nineteen ninety-nine
1st, 22nd, 103rd | first, twenty-second, one hundred third
0.05, .5, 2.50 | zero point zero five, zero point five, two point five zero
1,250 | one thousand two hundred fifty
1,2,3 | one, two, three
38826 | thirty-eight thousand eight hundred twenty-six
Phase II, Henry VIII | Phase two, Henry the eighth
Phase I is done | Phase one is done
approx. 5, e.g. this | approximately five, for example this
Part No. 5 | Part number five
No. 5 are left. | No. five are left.
A7-42B | A-seven dash four two B
7A-42B | seven A-dash four two B
00417 | zero zero four one seven
555-1234 | five five five dash one two three four
v1.2.3 | V one point two point three
2027-13-45 | two zero two seven dash one three dash four five
3-way, 2-in-1 | three-way, two-in-one
"""
OTHER_LANGUAGES = """
de | -3,5 mm | minus drei Komma fünf Millimeter
de | 1.250 € | eintausendzweihundertfünfzig Euro
de | 1 h, 1 mm | eine Stunde, ein Millimeter
de | ±0.2 | plus minus null Komma zwei
de | 5 kV | fünf kV
de | am 3. März um 14:30 | am 3. März um 14:30
de | 2027-03-21 | 21. März 2027
fr | 1 250 € | mille deux cent cinquante euros
fr | 3000 rpm | trois mille tours par minute
es | 10-20 % | diez a veinte por ciento
es | ½ l | cero coma cinco litros
ru | 2 mm, 5 mm | два миллиметра, пять миллиметров
ru | -3,5 | минус 3,5
zh | 20°C | 二十摄氏度
ja | 0.5 l | 0.5 リットル
xx | 5 mm | 5 mm
"""
PIECES = [
    *"0 1 5 12 007 250 1,250 3.5 1/2 ½ ² ⁻ ٣ 99999999999999 2027-03-21 --05-03 14:30 am p.m. March st e x".split(),
    *"$ € USD M mm in psi °C % A I IV Phase Henry approx. No. valve ß 阀 😀 <think> &#0; &#983041; http://".split(),
    *"-+±<>~×&#*_`|[]()\\/.,:;!?^=\"'–\n\t\0\u00a0\ud800\U000f0001",
    *" " * 20,
]


def said(text, language="en", codes=()):
    return " ".join(spoken_sentences(text, language, codes))


def rows(table):
    return [line.split(" | ") for line in table.strip().splitlines()]


def random_texts(count):
    generator = random.Random(1)
    return ["".join(generator.choices(PIECES, k=generator.randint(1, 12))) for _ in range(count)]


@pytest.mark.parametrize(("text", "words"), rows(ENGLISH))
def test_english(text, words):
    assert said(text) == words


@pytest.mark.parametrize(("language", "text", "words"), rows(OTHER_LANGUAGES))
def test_other_languages(language, text, words):
    assert said(text, language) == words


@pytest.mark.parametrize(
    "text", ["I think I can.", "MIX the DC and CD.", "It is the part I need.", "Tell Henry I left.", "A valve, an IV."]
)
def test_words_that_look_like_numerals_stay(text):
    assert said(text) == text


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        ("Order **38826**.", "38826", "Order three eight eight two six."),
        ("order-38826", "38826", "order-three eight eight two six"),
        ("12, 112, 12.5, -12", "12", "one two, one hundred twelve, twelve point five, minus twelve"),
        ("mix and mixer", "mix", "M I X and mixer"),
        ("Phase IV", "IV", "Phase I V"),
        ("Tag 5mm", "5mm", "Tag five M M"),
        ("Tag _B_", "_B_", "Tag underscore B underscore"),
        ("Go.", "", "Go."),
    ],
)
def test_a_named_code_is_spelled_where_it_is_a_whole_word(text, code, words):
    assert said(text, codes=[code]) == words


@pytest.mark.parametrize("language", ["en", "de", "fr", "ru", "zh", "ar", "zu", "xx"])
def test_no_text_raises_or_brings_english_into_another_language(language):
    for text in random_texts(1500):
        words = said(text, language, codes=["12", "A"])
        assert language == "en" or not re.search(r"\b(one|five|than|US dollars|inch|degrees|percent|dash)\b", words), (
            text
        )


def test_english_leaves_no_digit_to_the_voice():
    for text in random_texts(5000):
        assert "http" in text or not re.search("[0-9]", said(text)), text


def test_a_minus_sign_is_never_lost():
    for text in random_texts(2000):
        assert said(f"At -5{text}").startswith("At minus "), text


def test_the_short_cut_for_plain_text_changes_nothing(monkeypatch):
    texts = [*random_texts(2000), *"in kPa|in Pa|Nm|rpm|a vs b|and so on etc.|Bay A is|Phase V|II|it's".split("|")]
    quickly = list(map(said, texts))
    monkeypatch.setattr(_normalizer, "_MAY_NEED_READING", re.compile(""))
    assert list(map(said, texts)) == quickly


def test_a_long_odd_text_takes_no_time_to_speak_of():
    generator = random.Random(2)
    for unit in [*set(PIECES), "a-", "1-", "1,", "[a](", "![", "*a ", "> ", *generator.sample(random_texts(500), 30)]:
        started = time.process_time()
        said("5" + unit * (4000 // len(unit)) + "*5")
        assert time.process_time() - started < 1, unit


def test_a_reply_without_markdown_in_english_loads_neither_library():
    script = f"import sys, {_normalizer.__name__} as n; n.spoken_sentences('It is 5 mm.', 'en'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert {"babel", "markdown_it"}.isdisjoint(loaded)
