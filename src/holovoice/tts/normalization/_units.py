"""Units of measure: their symbols, and their names."""

import re
from dataclasses import dataclass

from holovoice.tts.normalization._locale import with_unit
from holovoice.tts.normalization._numbers import Number


@dataclass(frozen=True)
class Unit:
    """A unit's English names, and its identifier in CLDR, which has its names in other languages."""

    singular: str
    plural: str
    cldr: str = ""
    cldr_per: str = ""  # the unit that it is divided by


def _unit(symbols: str, name: str, cldr: str = "", cldr_per: str = "") -> dict[str, Unit]:
    """The name is "singular|plural", or has "(s)" where the plural differs."""
    singular, _, plural = name.partition("|")
    unit = Unit(singular.replace("(s)", ""), plural or singular.replace("(s)", "s"), cldr, cldr_per)
    return dict.fromkeys(symbols.split(","), unit)


def _regular(category: str, **names: str) -> dict[str, Unit]:
    """Units whose plural adds an s. If CLDR lacks one, other languages keep its symbol."""
    return {symbol: Unit(name, f"{name}s", f"{category}-{name}") for symbol, name in names.items()}


UNITS = {
    **_regular("length", km="kilometer", m="meter", cm="centimeter", mm="millimeter", nm="nanometer"),
    **_regular("length", mi="mile", yd="yard"),
    **_unit("\u00b5m,\u03bcm", "micrometer(s)", "length-micrometer"),
    **_unit('in,",\u201d,\u2033', "inch|inches", "length-inch"),
    **_unit("ft,',\u2019,\u2032", "foot|feet", "length-foot"),
    **_unit("sq ft", "square foot|square feet", "area-square-foot"),
    **_unit("sq m,m2", "square meter(s)", "area-square-meter"),
    **_unit("mm2", "square millimeter(s)"),
    **_unit("m3", "cubic meter(s)", "volume-cubic-meter"),
    **_unit("cc", "cubic centimeter(s)", "volume-cubic-centimeter"),
    **_regular("volume", L="liter", l="liter", mL="milliliter", ml="milliliter", gal="gallon"),
    **_unit("fl oz", "fluid ounce(s)", "volume-fluid-ounce"),
    **_regular("mass", t="tonne", kg="kilogram", g="gram", mg="milligram", lb="pound", lbs="pound", oz="ounce"),
    **_unit("\u00b5g,\u03bcg", "microgram(s)", "mass-microgram"),
    **_regular("duration", h="hour", hr="hour", hrs="hour", min="minute", mins="minute", yr="year", yrs="year"),
    **_regular("duration", s="second", sec="second", secs="second", ms="millisecond", ns="nanosecond"),
    **_unit("\u00b5s,\u03bcs", "microsecond(s)", "duration-microsecond"),
    **_unit("km/h,kph", "kilometer(s) per hour", "speed-kilometer-per-hour"),
    **_unit("mph", "mile(s) per hour", "speed-mile-per-hour"),
    **_unit("rpm,RPM", "revolution(s) per minute", "angle-revolution", "duration-minute"),
    **_unit("gpm,GPM", "gallon(s) per minute", "volume-gallon", "duration-minute"),
    **_unit("cfm,CFM", "cubic foot per minute|cubic feet per minute", "volume-cubic-foot", "duration-minute"),
    **_unit("fps", "F P S"),  # frames or feet
    **_unit("psi,PSI", "pound(s) per square inch", "pressure-pound-force-per-square-inch"),
    **_unit("psig", "pound(s) per square inch gauge"),
    **_unit("psia", "pound(s) per square inch absolute"),
    **_unit("bar", "bar", "pressure-bar"),
    **_regular("pressure", Pa="pascal", hPa="hectopascal", kPa="kilopascal", MPa="megapascal", GPa="gigapascal"),
    **_regular("pressure", mbar="millibar", atm="atmosphere"),
    **_unit("mmHg", "millimeter(s) of mercury", "pressure-millimeter-ofhg"),
    **_unit("inHg", "inch of mercury|inches of mercury", "pressure-inch-ofhg"),
    **_regular("force", N="newton", kN="kilonewton"),
    **_unit("lbf", "pound(s) of force", "force-pound-force"),
    **_unit("Nm,N·m,N\u22c5m,N-m,N.m,N m", "newton meter(s)", "torque-newton-meter"),
    **_unit("kNm,kN·m", "kilonewton meter(s)"),
    **_unit("ft-lb,ft-lbs,ft·lb,ft lb,ft lbs,lb-ft,lb·ft,lbf·ft", "foot pound(s)", "torque-pound-force-foot"),
    **_unit("in-lb,in-lbs,in·lb,lb-in", "inch pound(s)"),
    **_regular("electric", V="volt", mV="millivolt", kV="kilovolt", kVA="kilovolt amp"),
    **_unit("VDC,Vdc", "volt(s) D C"),
    **_unit("VAC,Vac", "volt(s) AC"),
    **_unit("A", "amp(s)", "electric-ampere"),
    **_unit("mA", "milliamp(s)", "electric-milliampere"),
    **_unit("kA", "kiloamp(s)"),
    **_unit("Ah", "amp hour(s)"),
    **_unit("mAh", "milliamp hour(s)"),
    **_unit("\u03a9,\u2126", "ohm(s)", "electric-ohm"),
    **_unit("m\u03a9,m\u2126", "milliohm(s)"),
    **_unit("k\u03a9,k\u2126", "kilo-ohm(s)"),
    **_unit("M\u03a9,M\u2126", "mega-ohm(s)"),
    **_unit("\u00b5F,\u03bcF,uF", "microfarad(s)"),
    **_regular("power", W="watt", mW="milliwatt", kW="kilowatt", MW="megawatt", GW="gigawatt"),
    **_unit("hp", "horsepower", "power-horsepower"),
    **_regular("energy", J="joule", kJ="kilojoule", MJ="megajoule", kcal="kilocalorie"),
    **_unit("Wh", "watt hour(s)"),
    **_unit("kWh", "kilowatt hour(s)", "energy-kilowatt-hour"),
    **_unit("MWh", "megawatt hour(s)"),
    **_unit("Hz", "hertz", "frequency-hertz"),
    **_unit("kHz", "kilohertz", "frequency-kilohertz"),
    **_unit("MHz", "megahertz", "frequency-megahertz"),
    **_unit("GHz", "gigahertz", "frequency-gigahertz"),
    **_unit("°C,° C,ºC,\u2103", "degree(s) Celsius", "temperature-celsius"),
    **_unit("°F,° F,ºF,\u2109", "degree(s) Fahrenheit", "temperature-fahrenheit"),
    **_unit("°,deg", "degree(s)", "angle-degree"),
    **_regular("angle", rad="radian"),
    **_regular("digital", kB="kilobyte", KB="kilobyte", MB="megabyte", GB="gigabyte", TB="terabyte"),
    **_unit("Mbps", "megabit(s) per second", "digital-megabit", "duration-second"),
    **_unit("Gbps", "gigabit(s) per second", "digital-gigabit", "duration-second"),
    **_unit("dB", "decibel(s)"),
    **_unit("lx", "lux", "light-lux"),
    **_regular("light", lm="lumen"),
    **_unit("%", "percent", "concentr-percent"),
    **_unit("‰", "per mille", "concentr-permille"),
    **_unit("ppm", "part(s) per million", "concentr-part-per-1e6"),
    **_unit("pcs", "piece(s)"),
}
_POWERS = {"²": "square", "³": "cubic"}


def _any_of(symbols: list[str]) -> str:
    return "|".join(map(re.escape, sorted(symbols, key=len, reverse=True)))


_SYMBOL = f"(?:{_any_of(list(UNITS))})[²³]?"
PER_PATTERN = f"/(?:{_SYMBOL}|second|minute|hour|day|week|month|year|unit|piece)"
UNIT_PATTERN = f"{_SYMBOL}(?:{PER_PATTERN})?"


def measure(number: Number, symbol: str, language: str, *, is_adjective: bool = False) -> str:
    """Read a number with what `UNIT_PATTERN` matched. An adjective is singular, as in "a five millimeter bolt"."""
    unit = find_unit(symbol)
    if language != "en":
        named = with_unit(number.words, number.value, unit.cldr, unit.cldr_per, language) if unit.cldr else None
        return named or f"{number.words} {symbol}"
    if is_adjective or str(number.value) == "1":
        return f"{number.words} {unit.singular}"
    if number.is_fraction and number.value < 1:
        article = "an" if re.match("[aeio]|hour", unit.singular) else "a"
        return f"{number.words} of {article} {unit.singular}"
    return f"{number.words} {unit.plural}"


def find_unit(symbol: str) -> Unit:
    if symbol in UNITS:
        return UNITS[symbol]
    if "/" in symbol:
        top, bottom = map(find_unit, symbol.split("/", 1))
        per = "second squared" if symbol.endswith("/s²") else bottom.singular
        is_in_cldr = bottom.cldr and not top.cldr_per and not bottom.cldr_per
        return Unit(f"{top.singular} per {per}", f"{top.plural} per {per}", top.cldr if is_in_cldr else "", bottom.cldr)
    if power := _POWERS.get(symbol[-1]):
        base = find_unit(symbol[:-1])
        category = "area" if power == "square" else "volume"
        cldr = base.cldr.replace("length", f"{category}-{power}") if base.cldr.startswith("length") else ""
        return Unit(f"{power} {base.singular}", f"{power} {base.plural}", cldr)
    return Unit(symbol, symbol)  # a word, as in "per day"
