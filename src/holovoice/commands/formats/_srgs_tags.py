"""SRGS's semantic tags. They look like JavaScript, but only assignments of plain values are read, and none is run."""

import re
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from holovoice.commands.definition._effects import Effect
from holovoice.commands.definition._errors import VocabularyError

MAX_TAG_CHARS = 2000
MAX_VALUE_CHARS = 10_000
MAX_KEYS = 8
ROOT_SLOT = "value"  # for a root rule that gives a single value

_STRING = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_KEY = rf"\.[^\W\d]\w*(?:\(\))?|\[\s*(?:{_STRING})\s*\]"
_TOKEN = re.compile(
    rf"[ \t]*(?:(?P<comment>//.*|/\*[\s\S]*?\*/)|(?P<text>{_STRING})|(?P<number>-?\d{{1,18}}(?:\.\d{{1,17}})?)"
    rf"|(?P<object>\{{\s*\}}|new\s+Object\s*\(\s*\))|(?P<name>(?:\$[$\w]*|[^\W\d]\w*)(?:{_KEY})*)|(?P<sign>\+=|[=+*;\n]))"
)
_CONSTANTS = {"true": True, "false": False, "null": None}
_UNWRAPPED = ("_value",)  # Microsoft's older tags keep a rule's own value under this key


class _Variable(NamedTuple):
    """A variable that a tag reads, such as `rules.colour` or `out.size`."""

    root: str  # out, rules, or the text that the rule has read
    keys: tuple[str, ...]


class Assignment(NamedTuple):
    """One statement of a tag, which sets `out` or one of its properties."""

    keys: tuple[str, ...]  # under `out`
    terms: tuple[tuple[Any, ...], ...]  # a sum of products


def literal(text: str) -> tuple[Assignment, ...]:
    return (Assignment((), ((text.strip(),),)),)


def parse_tag(text: str, line: int) -> tuple[Assignment, ...]:
    if len(text := text.strip()) > MAX_TAG_CHARS:
        raise VocabularyError(line, f"a tag is longer than the limit of {MAX_TAG_CHARS:,} characters")
    try:
        return tuple(map(_assignment, _statements(text)))
    except ValueError:
        shown = " ".join(text.split())[:80]
        hint = "; set an object's keys one by one, as in `out.a = 1`" if re.search(r"=\s*\{\s*[^\s}]", text) else ""
        cause = f"a tag may only assign plain values to `out`{hint}"
        raise VocabularyError(line, f"the tag {shown!r} is not supported: {cause}") from None


def _statements(text: str) -> Iterable[list[re.Match[str]]]:
    tokens: list[re.Match[str]] = []
    at = 0
    while at < len(text):
        if not (token := _TOKEN.match(text, at)):
            raise ValueError
        at = token.end()
        if token["sign"] == ";" or (token["sign"] == "\n" and tokens and not tokens[-1]["sign"]):
            yield from filter(None, [tokens])
            tokens = []
        elif not token["comment"] and token["sign"] != "\n":
            tokens.append(token)
    yield from filter(None, [tokens])


def _assignment(tokens: list[re.Match[str]]) -> Assignment:
    target, *operands = map(_operand, tokens[::2])
    first, *signs = (token["sign"] for token in tokens[1::2])
    if (
        not (isinstance(target, _Variable) and target.root == "out")
        or first not in ("=", "+=")
        or set(signs) - {"+", "*"}
    ):
        raise ValueError
    terms: list[list[Any]] = [[target]] if first == "+=" else []
    for sign, operand in zip(["+", *signs], operands, strict=True):
        if sign == "+":
            terms.append([])
        terms[-1].append(operand)
    return Assignment(target.keys, tuple(map(tuple, terms)))


def _operand(token: re.Match[str]) -> Any:
    if token["text"]:
        return _unquoted(token["text"])
    if token["number"]:
        return float(token["number"]) if "." in token["number"] else int(token["number"])
    if token["object"]:
        return {}
    if not token["name"]:
        raise ValueError
    return _CONSTANTS[token["name"]] if token["name"] in _CONSTANTS else _name(token["name"])


def _unquoted(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text[1:-1])


def _name(text: str) -> _Variable:
    text = re.sub(r"^\$(?=\w)", "rules.", re.sub(r"^\$\$", "rules.latest()", re.sub(r"^\$(?![$\w])", "out", text)))
    root = re.split(r"[.[]", text)[0]
    written = (key[1:] if key[0] == "." else _unquoted(key[1:-1].strip()) for key in re.findall(_KEY, text))
    keys = tuple(key for key in written if key not in _UNWRAPPED)
    if (root, keys) == ("meta", ("current()", "text")):
        return _Variable("text", ())
    if root == "meta" and keys[1:] == ("text",):
        return _Variable("texts", keys[:1])
    calls = [key for key in keys[root == "rules" and keys[:1] == ("latest()",) :] if key.endswith("()")]
    if root not in ("out", "rules") or calls or len(keys) > MAX_KEYS:
        raise ValueError
    return _Variable(root, keys)


@dataclass
class _RuleMatch:
    """The words and the result of one use of a rule, while a sentence's tags are evaluated."""

    out: Any = None
    has_tags: bool = False
    words: list[str] = field(default_factory=list)
    values: dict[str, Any] = field(default_factory=dict)  # of the rules that it has used
    texts: dict[str, str] = field(default_factory=dict)
    inherits_tags: bool = False

    @property
    def value(self) -> Any:
        return self.out if self.has_tags else self.values.get("latest()", " ".join(self.words))


def slots_from_tags(effects: Iterable[Effect]) -> dict[str, Any] | None:
    """None where the tags build too large a value."""
    rules = [_RuleMatch()]
    for kind, operand in effects:
        if kind == "enter":
            rules.append(_RuleMatch())
        elif kind == "words":
            rules[-1].words.append(operand)
        elif kind == "tag":
            for assignment in operand:
                _assign(rules[-1], assignment)
                if len(shown := repr(rules[-1].out)) > MAX_VALUE_CHARS or shown.count("{") > MAX_VALUE_CHARS // 100:
                    return None
        elif kind == "leave":
            used = rules.pop()
            rule = rules[-1]
            rule.values |= dict.fromkeys((operand, "latest()"), used.value)
            rule.texts |= dict.fromkeys((operand, "latest()"), " ".join(used.words))
            rule.words += used.words
            rule.inherits_tags = used.has_tags or used.inherits_tags
    if not (rules[0].has_tags or rules[0].inherits_tags) or (value := rules[0].value) is None:
        return {}
    return value if isinstance(value, dict) else {ROOT_SLOT: value}


def _assign(rule: _RuleMatch, assignment: Assignment) -> None:
    rule.has_tags = True
    terms = (_combine([_value(rule, each) for each in term], is_sum=False) for term in assignment.terms)
    value = _combine(list(terms), is_sum=True)
    holder = vars(rule)
    *path, last = "out", *assignment.keys
    for key in path:
        if not isinstance(holder.get(key), dict):
            holder[key] = {}
        holder = holder[key]
    if value is None and assignment.keys:  # an optional rule that was not spoken
        holder.pop(last, None)
    else:
        holder[last] = value


def _value(rule: _RuleMatch, operand: Any) -> Any:
    if not isinstance(operand, _Variable):
        return deepcopy(operand)
    value = {"out": rule.out, "rules": rule.values, "texts": rule.texts, "text": " ".join(rule.words)}[operand.root]
    for key in operand.keys:
        value = value.get(key) if isinstance(value, dict) else None
    return deepcopy(value)


def _combine(values: list[Any], *, is_sum: bool) -> Any:
    if len(values := [each for each in values if each is not None]) < 2:
        return values[0] if values else None
    if not all(isinstance(each, int | float) for each in values):
        return "".join(map(str, values)) if is_sum else None
    total = values[0]
    for each in values[1:]:
        if abs(total := total + each if is_sum else total * each) > 2**53:
            return None
    return total
