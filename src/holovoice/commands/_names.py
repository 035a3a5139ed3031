"""The names of what is in the scene, as lists that any vocabulary can call."""

from collections.abc import Sequence

from holovoice.commands._definition import Definition
from holovoice.commands._match import Name
from holovoice.commands._network import Node
from holovoice.commands._phrases import Phrases
from holovoice.commands._summary import MAX_VALUES
from holovoice.sync._slicing import may_pause


class Names:
    def __init__(self, names: Sequence[Name], language: str) -> None:
        phrases, end = Phrases(Definition(language, ())), Node(is_end=True)
        self.lists: dict[str, Node] = {}  # by kind, and under "" all of them
        for name in dict.fromkeys(each for given in names for each in (given, Name(given.text))):
            may_pause()
            entry = self.lists.setdefault(name.kind, Node())
            phrases.read(entry, name.text, in_list=True).link(end, effect=("value", name))
        texts = tuple(dict.fromkeys(name.text for name in names))
        self.summary = texts if len(texts) <= MAX_VALUES else ()
