"""The names of signs, which CLDR's data in Babel does not have."""

_LANGUAGES = ("en", "de", "es", "fr", "pt", "zh")
_NAMES = {
    "+": ("plus", "plus", "más", "plus", "mais", "加"),
    "±": ("plus or minus", "plus minus", "más menos", "plus ou moins", "mais ou menos", "正负"),
    "<": ("less than", "kleiner als", "menor que", "inférieur à", "menor que", "小于"),
    ">": ("greater than", "größer als", "mayor que", "supérieur à", "maior que", "大于"),
    "≤": (
        "less than or equal to",
        "kleiner oder gleich",
        "menor o igual que",
        "inférieur ou égal à",
        "menor ou igual a",
        "小于等于",
    ),
    "≥": (
        "greater than or equal to",
        "größer oder gleich",
        "mayor o igual que",
        "supérieur ou égal à",
        "maior ou igual a",
        "大于等于",
    ),
    "=": ("equals", "gleich", "igual a", "égale", "igual a", "等于"),
    "≠": ("does not equal", "ungleich", "distinto de", "différent de", "diferente de", "不等于"),
    "≈": ("about", "ungefähr", "aproximadamente", "environ", "aproximadamente", "约"),
    "*": ("times", "mal", "por", "fois", "vezes", "乘"),
    "÷": ("divided by", "geteilt durch", "dividido por", "divisé par", "dividido por", "除以"),
    "&": ("and", "und", "y", "et", "e", "和"),
    "#": ("number", "Nummer", "número", "numéro", "número", "编号"),
    "→": ("to", "bis", "a", "à", "a", "到"),
    "/": ("slash", "Schrägstrich", "barra", "barre", "barra", "斜杠"),
    "-": ("dash", "Strich", "guion", "tiret", "hífen", "杠"),
    ".": ("point", "Punkt", "punto", "point", "ponto", "点"),
    ":": ("colon", "Doppelpunkt", "dos puntos", "deux-points", "dois pontos", "冒号"),
    "_": ("underscore", "Unterstrich", "guion bajo", "tiret bas", "sublinhado", "下划线"),
}


def sign_name(sign: str, language: str) -> str:
    """The sign itself, for the voice to read, if its name in this language is not known."""
    if sign in _NAMES and language in _LANGUAGES:
        return _NAMES[sign][_LANGUAGES.index(language)]
    return sign


def range_word(language: str) -> str:
    return sign_name("→", language) if language in _LANGUAGES else "\N{EN DASH}"
