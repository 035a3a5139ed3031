"""The other ways in which a language writes what sounds the same, and the words that do not matter."""

from dataclasses import dataclass, field


def _groups(text: str) -> dict[str, tuple[str, ...]]:
    """Map each member of each "a/b/c" group to the others."""
    groups = [group.strip().split("/") for group in text.split(",")]
    return {word: tuple(other for other in group if other != word) for group in groups for word in group}


@dataclass(frozen=True)
class Lexicon:
    asides: tuple[str, ...] = ()
    greetings: tuple[str, ...] = ()  # which may come before a wake word
    articles: tuple[str, ...] = ()
    abbreviations: dict[str, tuple[str, ...]] = field(default_factory=dict)  # may touch a number: "10cm"
    homophones: dict[str, tuple[str, ...]] = field(default_factory=dict)
    letter_names: dict[str, tuple[str, ...]] = field(default_factory=dict)


_ENGLISH = Lexicon(
    asides=("please", "can you", "could you", "would you", "um", "uh"),
    greetings=("hey", "okay"),
    articles=("a", "an", "the"),
    abbreviations=_groups("""
        percent/per cent/%, degrees/degree/°, and/&, plus/+, number/#, at/@, equals/=, times/x,
        millimeters/millimetres/millimeter/millimetre/mm, centimeters/centimetres/centimeter/centimetre/cm,
        meters/metres/meter/metre/m, kilometers/kilometres/kilometer/kilometre/km, feet/ft,
        grams/gram/g, kilograms/kilogram/kg, pounds/pound/lb/lbs, ounce/ounces/oz,
        milliliters/millilitres/milliliter/millilitre/ml, liters/litres/liter/litre,
        milliseconds/ms, hertz/hz, decibels/db
    """),
    homophones=_groups("""
        okay/ok, all right/alright, mister/mr, doctor/dr, versus/vs,
        i'd/i would, i'm/i am, i'll/i will, it's/it is/its, that's/that is, what's/what is, where's/where is,
        who's/who is/whose, let's/let us, don't/do not, can't/cannot, want to/wanna, give me/gimme,
        color/colour, gray/grey, center/centre, favorite/favourite, dialog/dialogue, disk/disc, tire/tyre,
        analyze/analyse, maximize/maximise, minimize/minimise, catalog/catalogue, program/programme,
        one/won, two/to/too, four/for/fore, eight/ate, zero/oh,
        right/write/wright/rite, no/know, new/knew, here/hear, there/their/they're, your/you're, by/buy/bye,
        wait/weight, break/brake, pause/paws, red/read, blue/blew, high/hi, whole/hole, plane/plain,
        scene/seen, sight/site/cite, see/sea, sync/sink, cell/sell, base/bass, wheel/we'll, steel/steal,
        piece/peace, pair/pear, pane/pain, mail/male, main/mane, meet/meat, night/knight, not/knot, hour/our,
        week/weak, weather/whether, which/witch, wood/would, way/weigh, wear/where, sun/son, some/sum,
        flower/flour, role/roll, root/route, row/roe, sail/sale, tail/tale, through/threw, cache/cash,
        check/cheque, cue/queue, close/clothes, raise/rays, add/ad, in/inn, aisle/isle, board/bored,
        ceiling/sealing, coarse/course, hall/haul, heel/heal, idle/idol, mode/mowed, pole/poll, real/reel,
        road/rode, stair/stare, straight/strait, wrap/rap, ring/wring, waste/waist, serial/cereal
    """),
    letter_names=_groups("""
        a/ay/eh, b/be/bee, c/see/sea/cee, d/dee, e/ee, f/ef/eff, g/gee, h/aitch, i/eye/aye, j/jay, k/kay,
        l/el/ell, m/em, n/en, o/oh/owe, p/pee/pea, q/cue/queue, r/are/ar, s/es/ess, t/tea/tee, u/you,
        v/vee, w/double u/double you, x/ex, y/why, z/zee/zed
    """),
)


def lexicon(language: str) -> Lexicon:
    return _ENGLISH if language == "en" else Lexicon()
