"""Compile a definition's templates into one network."""

from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import NamedTuple

from hassil.expression import (
    Alternative,
    Expression,
    Group,
    ListReference,
    Permutation,
    RuleReference,
    TextChunk,
)

from holovoice.commands.definition._errors import VocabularyError, suggest
from holovoice.commands.definition._expressions import Garbage, Mark, Repeat
from holovoice.commands.definition._model import (
    FreeText,
    Slots,
    Template,
    TemplateScope,
    ValueList,
    Values,
    VocabularyDefinition,
)
from holovoice.commands.grammar._answers import answers
from holovoice.commands.grammar._network import APART, Link, Node
from holovoice.commands.grammar._number_ranges import RangeCompiler
from holovoice.commands.grammar._phrases import PhraseCompiler
from holovoice.commands.language._lexicon import UNSPACED_LANGUAGES
from holovoice.commands.language._number_words import MAX_NUMBER
from holovoice.sync.scheduler._slicing import may_pause

MAX_DEPTH = 100  # of groups, through every rule and list that a sentence uses
MAX_PERMUTED = 8
MAX_REFERENCES = 20_000  # in one sentence with its rules written out, which bounds the threads of a walk
MAX_MULTIPLIED = 200_000  # places that permutations, repeats and ranges add: each makes many from little text
FREE_TEXT_COST = 10  # more than a sentence of fixed words ever has to tolerate


class Network(NamedTuple):
    """A compiled vocabulary: the entry of its transition network, and what is known of its slots."""

    entry: Node
    slots: list[Slots]  # for each block, the lists that can fill each of its slots
    answers: dict[tuple[str, str], Node]  # the entry for each intent and slot that can be asked for
    has_scene: bool


@dataclass
class _Subnetwork:
    """A compiled rule or list."""

    entry: Node = field(default_factory=Node)
    slots: Slots = field(default_factory=dict)
    references: int = 1
    is_finished: bool = False


@dataclass(frozen=True)
class _Context:
    """Where in the vocabulary the compiler is: the scope, the subnetwork, the line and the depth."""

    scope: TemplateScope
    part: _Subnetwork
    line: int
    depth: int = 0
    in_list: bool = False


def compile_network(definition: VocabularyDefinition) -> Network:
    return _Compiler(definition).run()


class _Compiler:
    """Builds the transition network of one vocabulary from its templates."""

    def __init__(self, definition: VocabularyDefinition) -> None:
        self._definition = definition
        self._phrases = PhraseCompiler(definition)
        self._ranges = RangeCompiler(definition.language)
        self._parts: dict[object, _Subnetwork] = {}
        self._return = Node(is_end=True)
        self._has_scene = False
        self._multiplied = 0

    def run(self) -> Network:
        entry = self._phrases.edge()
        slots = []
        asked: dict[tuple[str, str], Node] = {}
        for index, block in enumerate(self._definition.blocks):
            end = self._phrases.edge()
            own = Slots()
            end.is_end = True
            starts = [(entry, sentence) for sentence in block.sentences]
            self._sentences(starts, end, index, own)
            for slot in block.asks.keys() & own.keys():
                start = asked.setdefault((block.intent, slot), self._phrases.edge(takes_articles=True))
                self._sentences([(start, answer) for answer in answers(block, slot)], end, index, own)
            slots.append(own)
        return Network(entry, slots, asked, self._has_scene)

    def _sentences(self, starts: list[tuple[Node, Template]], end: Node, index: int, slots: Slots) -> None:
        for start, sentence in starts:
            place = _Context(self._definition.blocks[index].scope, _Subnetwork(slots=slots), sentence.line)
            self._add(start, sentence.expression, place).link(end, effect=("block", index))

    def _add(self, node: Node, expression: Expression, place: _Context) -> Node:
        """Add the expression after `node`, and return the node after it."""
        if place.depth > MAX_DEPTH:
            raise VocabularyError(place.line, f"rules and groups are nested deeper than the limit of {MAX_DEPTH}")
        may_pause()
        if isinstance(expression, TextChunk):
            return self._phrases.read(node, expression.original_text, in_list=place.in_list)
        place = replace(place, depth=place.depth + 1)
        match expression:
            case Alternative():
                after = Node()
                for item in expression.items:
                    self._add(node, item, place).link(after)
                return after
            case Permutation():
                return self._permute(node, expression.items, place)
            case Group():
                for is_text, items in groupby(expression.items, lambda item: isinstance(item, TextChunk)):
                    for item in [_join(list(items))] if is_text else items:
                        node = self._add(node, item, place)
                return node
            case RuleReference():
                return self._call(node, self._rule(expression.rule_name, place), place)
            case ListReference():
                return self._slot(node, expression, place)
            case Repeat():
                return self._repeat(node, expression, place)
            case Mark():
                return node.link(effect=expression.effect)
            case Garbage():
                return node.link(self._free_text(node))
        raise VocabularyError(place.line, f"{type(expression).__name__} is not supported")

    def _permute(self, node: Node, items: list[Expression], place: _Context) -> Node:
        """One node for each set of items already said, rather than one path for each order."""
        if len(items) > MAX_PERMUTED:
            raise VocabularyError(place.line, f"a permutation has more than the limit of {MAX_PERMUTED} parts")
        self._multiply(len(items) * 2 ** (len(items) - 1), place)
        said = [node, *(Node() for _ in range(2 ** len(items) - 1))]
        for i, item in enumerate(items):
            part = _Subnetwork()
            self._add(part.entry, item, replace(place, part=part)).link(self._return)
            for subset, start in enumerate(said):
                if not subset & 1 << i:
                    self._call(start, part, place).link(said[subset | 1 << i])
        return said[-1]

    def _repeat(self, node: Node, repeat: Repeat, place: _Context) -> Node:
        self._multiply(repeat.most or repeat.least, place)
        part = _Subnetwork()
        after = Node()
        self._add(part.entry, repeat.item, replace(place, part=part)).link(self._return)
        for count in range(max(repeat.least, 1) + 1 if repeat.most is None else repeat.most):
            if count >= repeat.least:
                node.link(after)
            start = self._phrases.read(node.link(), " ", in_list=place.in_list) if count else node
            node = self._call(start, part, place)
        if repeat.most is None:
            self._phrases.read(node.link(), " ", in_list=place.in_list).link(start)
        return node.link(after)

    def _multiply(self, places: int, place: _Context) -> None:
        may_pause()
        self._multiplied += places
        if self._multiplied > MAX_MULTIPLIED:
            raise VocabularyError(
                place.line, f"permutations, repeats and ranges pass the limit of {MAX_MULTIPLIED:,} places"
            )

    def _free_text(self, node: Node) -> Node:
        border = 0 if self._definition.language in UNSPACED_LANGUAGES else APART
        first = Node()
        rest = Node()
        after = Node()
        first.free = rest.free = rest
        node.links.append(Link(first, effect=("open", None), border=border, cost=FREE_TEXT_COST))
        rest.links.append(Link(after, effect=("close", None), border=border))
        return after

    def _call(self, node: Node, part: _Subnetwork, place: _Context) -> Node:
        place.part.references += part.references
        if place.part.references > MAX_REFERENCES:
            raise VocabularyError(place.line, f"expands to more than the limit of {MAX_REFERENCES:,} rules and lists")
        for name, sources in part.slots.items():
            _note_slot(place.part.slots, name, sources)
        if part.entry not in node.shared:
            node.shared[part.entry] = node.link(call=part.entry)
        return node.shared[part.entry]

    def _rule(self, name: str, place: _Context) -> _Subnetwork:
        if name not in place.scope.rules:
            raise VocabularyError(place.line, f"there is no rule <{name}>{suggest(name, iter(place.scope.rules))}")
        return self._part(f"<{name}>", [(place.scope.rules[name], None)], place)

    def _slot(self, node: Node, reference: ListReference, place: _Context) -> Node:
        name = reference.list_name
        source = place.scope.find_list(reference)
        if source is None:
            raise VocabularyError(place.line, f"there is no list {{{name}}}{suggest(name, iter(place.scope.lists))}")
        _note_slot(place.part.slots, reference.slot_name, [source])
        if isinstance(source, FreeText):
            return self._free_text(node).link(effect=("slot", reference.slot_name))
        if isinstance(source, ValueList):
            part = self._part(f"{{{name}}}", list(source.values), replace(place, in_list=True))
            if source.scene is not None:
                part.entry.scene = source.scene
                self._has_scene = True
                return self._call(node, part, place).link(effect=("scene_slot", reference.slot_name))
        elif not source.values or source.values[-1] > MAX_NUMBER:
            raise VocabularyError(place.line, f"{{{name}}} must count upwards, to at most nine digits")
        else:
            if source not in self._parts:
                self._parts[source] = _Subnetwork(self._ranges.network(source, lambda: self._multiply(1, place)))
            part = self._parts[source]
        return self._call(node, part, place).link(effect=("slot", reference.slot_name))

    def _part(self, name: str, choices: list[tuple[Template, object]], place: _Context) -> _Subnetwork:
        key = (name, place.scope, place.in_list)
        if key in self._parts:
            if not self._parts[key].is_finished:
                raise VocabularyError(place.line, f"{name} refers to itself")
            return self._parts[key]
        part = self._parts[key] = _Subnetwork()
        for template, value in choices:
            after = self._add(part.entry, template.expression, replace(place, part=part, line=template.line))
            after.link(self._return, effect=("value", value) if name.startswith("{") else None)
        part.is_finished = True
        return part


def _join(chunks: list[Expression]) -> TextChunk:
    """hassil splits text at every word, and a number may span several."""
    return TextChunk("".join(chunk.original_text for chunk in chunks if isinstance(chunk, TextChunk)))


def _note_slot(slots: Slots, name: str, sources: list[Values]) -> None:
    slots[name] = list(dict.fromkeys([*slots.get(name, ()), *sources]))
