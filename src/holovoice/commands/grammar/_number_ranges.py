"""A range of numbers as a network, in digits and in words. It grows with the digits, not with the range."""

from collections.abc import Callable, Iterator

from holovoice.commands.definition._model import NumberRange
from holovoice.commands.grammar._network import Node
from holovoice.commands.language._number_words import in_words
from holovoice.commands.language._symbols import spelling

_GROUP = 1000
_UNITS = {"percentage": ("%", "percent"), "temperature": ("°", "degrees", "degree")}


def _groups(values: range, scale: int) -> Iterator[tuple[int, range]]:
    """Split into thousands or millions: how many of them, and the remainders that go with that count."""
    while values:
        count = values[0] // scale
        inside = range(values[0], min(values[-1] + 1, (count + 1) * scale), values.step)
        yield count, range(inside.start - count * scale, inside.stop - count * scale, values.step)
        values = values[len(inside) :]


class RangeCompiler:
    """Builds the subnetwork that reads any number of a range."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._end = Node(is_end=True)
        self._note_place: Callable[[], None] = lambda: None
        self._built: dict[tuple[range, int, str], Node] = {}

    def network(self, numbers: NumberRange, note_place: Callable[[], None]) -> Node:
        self._note_place = note_place
        entry = Node()
        signed = Node()
        values = numbers.values
        negative = values[: len(range(values.start, min(0, values.stop), values.step))]
        positive = values[len(negative) :]
        self._unsigned(entry, positive, positive[:-1], numbers.tenths).link(signed)
        if negative:
            sizes = range(-negative[-1], 1 - negative[0], values.step)
            below = range(sizes.start - 1, sizes.stop - 1, values.step)[0 if positive else 1 :]
            minus = entry.read("-", *map(spelling, self._minus_words()))
            self._unsigned(minus, sizes, below, numbers.tenths).link(signed, effect=("scale", -1))
        scaled = signed.link(effect=("scale", numbers.multiplier))
        scaled.link(self._end)
        if numbers.kind in _UNITS:
            scaled.read(*_UNITS[numbers.kind]).link(self._end)
        return entry

    def _minus_words(self) -> list[str]:
        words = [form.removesuffix(one) for form in self._words(-1) for one in self._words(1) if form.endswith(one)]
        return [*words, "negative"] if self._language == "en" else words

    def _unsigned(self, start: Node, whole: range, before_fraction: range, tenths: tuple[int, ...]) -> Node:
        end = start.link(call=self._integers(whole))
        if tenths:
            integer = start.link(call=self._integers(before_fraction))
            for tenth in tenths:
                zero = next(iter(self._words(0)), "")
                forms = [form.removeprefix(zero) for form in self._words(tenth / 10)]
                forms += ["andahalf"] * (tenth == 5 and self._language == "en")
                points = "." if self._language == "en" else ".,"
                fraction = integer.read(*forms, *(f"{point}{tenth}" for point in points))
                fraction.link(end, effect=("add", tenth / 10))
        return end

    def _integers(self, values: range) -> Node:
        entry = Node()
        for form in ("digits", "words"):
            entry.link(self._part(values, _GROUP**2, form))
        return entry

    def _part(self, values: range, scale: int, form: str) -> Node:
        """The numbers below a thousand times `scale`. The form is words, digits, or digits "padded" with zeros."""
        if (values, scale, form) in self._built:
            return self._built[values, scale, form]
        entry = self._built[values, scale, form] = Node()
        for count, rest in _groups(values, scale):
            self._note_place()
            if count == 0 and scale > 1 and form != "padded":
                entry.link(self._part(rest, scale // _GROUP, form))
                continue
            head = entry.read(*self._spellings(count, scale, form)).link(effect=("add", count * scale))
            if scale == 1 or (form == "words" and 0 in rest):
                head.link(self._end)
            if scale > 1 and form == "words":
                tail = self._part(rest[1:] if 0 in rest else rest, scale // _GROUP, form)
                head.link(tail)
                head.read("and").link(tail)
            elif scale > 1:
                tail = self._part(rest, scale // _GROUP, "padded")
                head.link(tail)
                head.read("," if self._language == "en" else ".").link(tail)
        return entry

    def _spellings(self, count: int, scale: int, form: str) -> list[str]:
        if form != "words":
            return [f"{count:03}" if form == "padded" else str(count)]
        forms = self._words(count * scale)
        if scale > 1 and forms and forms[0].startswith(plain := self._words(count)[0]):
            forms.append(f"{count}{forms[0].removeprefix(plain)}")  # "5 million"
        return forms

    def _words(self, number: float) -> list[str]:
        return [spelling(form) for form in in_words(number, self._language)]
