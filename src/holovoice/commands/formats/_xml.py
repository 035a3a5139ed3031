"""XML in which every element knows its line. No entity is expanded, and nothing outside the text is read."""

from dataclasses import dataclass, field
from xml.parsers import expat

from holovoice.commands.definition._errors import VocabularyError
from holovoice.sync.scheduler._slicing import may_pause

MAX_DEPTH = 32


@dataclass
class XmlElement:
    """An XML element that knows its line."""

    name: str  # without its prefix
    attributes: dict[str, str]
    line: int
    children: "list[XmlElement | str]" = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(each for each in self.children if isinstance(each, str))


def parse_xml(text: str) -> XmlElement:
    body = text.lstrip()
    skipped = text.count("\n", 0, len(text) - len(body))
    parser = expat.ParserCreate()
    opened = [XmlElement("", {}, 0)]
    parser.buffer_text = True
    parser.buffer_size = 4 * len(body) + 1

    def begin(name: str, attributes: dict[str, str]) -> None:
        may_pause()
        element = XmlElement(name.rpartition(":")[2], attributes, parser.CurrentLineNumber + skipped)
        if len(opened) > MAX_DEPTH:
            raise VocabularyError(element.line, f"nested deeper than the limit of {MAX_DEPTH}")
        opened[-1].children.append(element)
        opened.append(element)

    def refuse_entity(name: str, *_: object) -> None:
        raise VocabularyError(
            parser.CurrentLineNumber + skipped, f"entities such as {name!r} are not expanded; write it out"
        )

    parser.StartElementHandler = begin
    parser.EndElementHandler = lambda _: opened.pop()
    parser.CharacterDataHandler = lambda data: opened[-1].children.append(data)
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    try:
        parser.Parse(body, True)
    except expat.ExpatError as error:
        raise VocabularyError(error.lineno + skipped, f"not valid XML: {expat.ErrorString(error.code)}") from None
    return next(each for each in opened[0].children if isinstance(each, XmlElement))
