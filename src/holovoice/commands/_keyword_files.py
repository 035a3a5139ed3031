"""Read vocabularies in which each phrase is its own intent: plain lists, and MRTK2's speech profiles."""

from collections.abc import Iterable

from holovoice.commands._definition import CONFIDENCE_LEVELS, STRICTNESS, Block, Definition, Mistake, Scope
from holovoice.commands._template import plain_template
from holovoice.commands._yaml import Value, parse_yaml
from holovoice.sync._slicing import may_pause

_NOTHING = Value("", 1)


def read_lines(text: str) -> Definition:
    lines = enumerate(text.split("\n"), 1)
    return _keywords(Value(line.strip(), number) for number, line in lines if not line.lstrip().startswith("#"))


def read_list(root: Value) -> Definition:
    return _keywords(root.items("a list of keywords"))


def read_speech_profile(text: str) -> Definition:
    behaviour = parse_yaml(text).mapping("a speech profile").get("MonoBehaviour", _NOTHING)
    fields = behaviour.mapping("'MonoBehaviour'")
    if "speechCommands" not in fields:
        raise Mistake(behaviour.line, "this Unity asset has no 'speechCommands', so it is no MRTK2 speech profile")
    level = fields.get("recognitionConfidenceLevel", Value("1", 1))
    if level.content not in ("0", "1", "2", "3"):
        raise Mistake(level.line, "'recognitionConfidenceLevel' must be 0 (High), 1 (Medium), 2 (Low) or 3 (Rejected)")
    commands = (each.mapping("a speech command") for each in fields["speechCommands"].items("'speechCommands'"))
    strictness = list(CONFIDENCE_LEVELS.values())[level.data()]
    return _keywords((each.get("keyword", _NOTHING) for each in commands), strictness)


def _keywords(values: Iterable[Value], strictness: float = STRICTNESS["medium"]) -> Definition:
    blocks, scope = dict[str, Block](), Scope({}, {})
    for value in values:
        may_pause()
        if (phrase := value.text("a keyword")).strip() and phrase not in blocks:
            sentence = plain_template(phrase.strip(), value.line)
            blocks[phrase] = Block(phrase, (sentence,), scope, strictness=strictness)
    if not blocks:
        raise Mistake(1, "there are no keywords")
    return Definition("", tuple(blocks.values()))
