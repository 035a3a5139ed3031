"""The other ways in which a language writes what sounds the same, and the words that do not matter."""

from dataclasses import dataclass, field

UNSPACED_LANGUAGES = ("zh", "ja", "th", "yue")  # languages with no spaces between words


def _groups(text: str) -> dict[str, tuple[str, ...]]:
    """Map each member of each "a/b/c" group to the others."""
    groups = [group.strip().split("/") for group in text.split(",")]
    return {word: tuple(other for other in group if other != word) for group in groups for word in group}


@dataclass(frozen=True)
class Lexicon:
    """One language's fillers, articles, pointing words and alternative spellings."""

    asides: tuple[str, ...] = ()
    greetings: tuple[str, ...] = ()  # which may come before a wake word
    articles: tuple[str, ...] = ()
    # Words that point at a thing or a place, and those that recall the last thing acted on.
    things: tuple[str, ...] = ()
    places: tuple[str, ...] = ()
    pronouns: tuple[str, ...] = ()
    abbreviations: dict[str, tuple[str, ...]] = field(default_factory=dict)  # may touch a number: "10cm"
    homophones: dict[str, tuple[str, ...]] = field(default_factory=dict)
    letter_names: dict[str, tuple[str, ...]] = field(default_factory=dict)


_ENGLISH = Lexicon(
    asides=("please", "can you", "could you", "would you", "um", "uh"),
    greetings=("hey", "okay"),
    articles=("a", "an", "the"),
    things=("this", "that", "these", "those"),
    places=("here", "there"),
    pronouns=("it", "them"),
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

_LEXICONS = {
    "en": _ENGLISH,
    "de": Lexicon(
        asides=("bitte", "äh", "ähm"),
        greetings=("hey", "hallo", "okay"),
        things=("das", "dies", "diese", "diesen", "dieses"),
        places=("hier", "hierher", "hierhin", "da", "dahin", "dort", "dorthin"),
        pronouns=("es", "ihn"),
        abbreviations=_groups("prozent/%, grad/°, und/&, millimeter/mm, zentimeter/cm, meter/m, kilogramm/kg"),
    ),
    "es": Lexicon(
        asides=("por favor",),
        greetings=("oye", "hola"),
        things=("esto", "eso", "aquello", "este", "esta", "ese", "esa"),
        places=("aquí", "acá", "ahí", "allí", "allá"),
        abbreviations=_groups("por ciento/%, grados/°, milímetros/mm, centímetros/cm, metros/m, kilogramos/kg"),
    ),
    "fr": Lexicon(
        asides=("s'il te plaît", "s'il vous plaît", "euh"),
        greetings=("dis", "salut"),
        things=("ça", "ceci", "cela", "ce", "cet", "cette"),
        places=("ici", "là"),
        abbreviations=_groups("pour cent/%, degrés/°, millimètres/mm, centimètres/cm, mètres/m, kilogrammes/kg"),
    ),
    "pt": Lexicon(
        asides=("por favor",),
        greetings=("ei", "olá"),
        things=("isto", "isso", "aquilo", "este", "esta", "esse", "essa"),
        places=("aqui", "aí", "ali", "lá"),
        abbreviations=_groups("por cento/%, graus/°, milímetros/mm, centímetros/cm, metros/m, quilogramas/kg"),
    ),
    "zh": Lexicon(
        things=("这个", "那个", "這個", "那個"),
        places=("这里", "那里", "这儿", "那儿", "這裡", "那裡"),
        pronouns=("它",),
    ),
}


def lexicon(language: str) -> Lexicon:
    return _LEXICONS.get(language, Lexicon())
