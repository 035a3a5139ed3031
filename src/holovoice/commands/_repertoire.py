"""All that a wearer can say at one moment: vocabularies, the scene's names, the wake word, and answers."""

import json
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from holovoice._errors import HoloVoiceError
from holovoice.commands._automaton import Automaton
from holovoice.commands._definition import Action
from holovoice.commands._lexicon import lexicon
from holovoice.commands._match import Match, Name, Role, interpret
from holovoice.commands._names import Names
from holovoice.commands._network import Node
from holovoice.commands._number_words import spell_out
from holovoice.commands._phrasebook import phrasebook
from holovoice.commands._summary import merged
from holovoice.commands._symbols import spelling
from holovoice.commands._vocabulary import Source, Vocabulary
from holovoice.commands._wake_word import ALONE, add_wake_word, after_wake_word, check_wake_word

Builtin = Literal["yes", "no", "cancel", "first", "second", "help", "stop_dictation"]


class Asking(NamedTuple):
    """The slot that a question is about."""

    source: Source
    intent: str
    slot: str


@dataclass(frozen=True)
class Selection:
    """A repertoire as plain data. Sources are in order of precedence, with the server's last."""

    sources: tuple[Source, ...]
    closed: frozenset[int] = frozenset()  # those whose object is not looked at
    names: tuple[Name, ...] = ()
    wake_word: str | None = None
    builtins: tuple[Builtin, ...] = ()  # besides help. These go before every vocabulary
    asking: Asking | None = None
    has_servers: bool = True  # or the server's source gives only the language


class Example(NamedTuple):
    vocabulary: str
    intent: str
    text: str


class _Layer(NamedTuple):
    vocabulary: Vocabulary
    role: Role
    entry: Node


@cache
def _builtin(name: Builtin, language: str) -> _Layer:
    intent = {"strictness": "high" if name == "yes" else "medium"}  # a stray "yes" is the costliest
    intents = {name: {**intent, "data": [{"sentences": [getattr(phrasebook(language), name)]}]}}
    vocabulary = Vocabulary(Source(Path(), json.dumps({"intents": intents}), language))
    return _Layer(vocabulary, "builtin", vocabulary.network.entry)


class Repertoire:
    def __init__(self, selection: Selection, compiled: Mapping[Source, Vocabulary], names: Names | None = None) -> None:
        self._selection, self._names = selection, names
        self._vocabularies = [compiled[source] for source in selection.sources]
        self._main = self._vocabularies[-1]
        self.language = self._main.language
        self._offered = self._vocabularies if selection.has_servers else self._vocabularies[:-1]
        self._layers = [_builtin(name, self.language) for name in selection.builtins]
        self._layers += [
            _Layer(each, "server" if each is self._main else "client", each.network.entry)
            for i, each in enumerate(self._offered)
            if i not in selection.closed
        ]
        if asking := selection.asking:
            asker = compiled[asking.source]
            self._layers.insert(0, _Layer(asker, "answer", asker.network.answers[asking.intent, asking.slot]))
        self._layers.append(_builtin("help", self.language))
        entry = Node()
        for i, layer in enumerate(self._layers):
            entry.link(layer.entry, effect=("layer", i))
        self.automaton = Automaton(entry, names.lists if names else {})
        self._wake_word_goes_on = False
        if word := selection.wake_word:
            self._wake_word_goes_on = self.automaton.advance(self.automaton.start(), word) is not None
            self.automaton = Automaton(add_wake_word(entry, word, self._main.definition), names.lists if names else {})

    @classmethod
    def of(cls, vocabulary: Vocabulary, wake_word: str | None = None) -> "Repertoire":
        return cls(Selection((vocabulary.source,), wake_word=wake_word), {vocabulary.source: vocabulary})

    @cached_property
    def summary(self) -> tuple[str, ...]:
        """It does not follow the gaze, so that no glance costs a new primer."""
        parts = [each.summary for each in self._offered]
        parts += [_builtin(name, self.language).vocabulary.summary for name in self._selection.builtins]
        has_names = self._names and any(each.network.has_scene for each in self._offered)
        sentences = merged([*parts, self._names.summary] if self._names and has_names else parts)
        if word := self._selection.wake_word:
            return (*sentences, *(f"{word}, {each}" for each in sentences[:1]), word)
        return sentences

    @property
    def examples(self) -> list[Example]:
        offered = (each.vocabulary for each in self._layers if each.role in ("server", "client"))
        found = (Example(each.id, *example) for each in offered for example in each.examples.items())
        return [each for each in found if each.text]

    def match(self, text: str) -> Match | None:
        match = self._match(text)
        if match or not re.search(r"\d\d", text) or not any(each.definition.has_tags for each in self._vocabularies):
            return match
        # SRGS builds numbers from parts, and Whisper writes "four seven two" as 472.
        for parts in (re.sub(r"(?<=\d)(?=\d)", " ", text), spell_out(text, self.language)):
            if (match := self._match(parts, in_srgs=True)) and not match.free_text:
                return replace(match, is_respelled=True)
        return None

    def _match(self, text: str, *, in_srgs: bool = False) -> Match | None:
        if (reading := self.automaton.read(text := unicodedata.normalize("NFKC", text))) is None:
            return None
        if reading.effects[-1][1] == ALONE:
            return Match(Action(""), {}, can_go_on=self._wake_word_goes_on, has_wake_word=True)
        has_wake_word = reading.effects[0][0] == "wake"
        vocabulary, role, _ = self._layers[reading.effects[has_wake_word][1]]
        match = interpret(reading.effects, text, vocabulary.definition)
        if match is None or (in_srgs and not vocabulary.definition.has_tags):
            return None
        if role == "answer" and (asking := self._selection.asking):
            action = replace(match.action, is_urgent=False)
            match = replace(match, action=action, slots={asking.slot: match.slots[asking.slot]})
        # Judged as spoken: "20" begins no other number to 50, but "twenty" does.
        if (in_words := spell_out(text, self.language)) != text:
            reading = self.automaton.read(in_words)
        can_go_on = (reading is None or reading.can_go_on) and not match.is_urgent
        return replace(match, vocabulary=vocabulary.id, role=role, can_go_on=can_go_on, has_wake_word=has_wake_word)

    def begins_with_wake_word(self, text: str) -> bool:
        word = self._selection.wake_word
        return bool(word) and after_wake_word(text, word or "", self.language) is not None

    def is_aside(self, text: str) -> bool:
        asides: Sequence[str] = (*lexicon(self.language).asides, *self._main.definition.skip_words)
        return spelling(text) in map(spelling, asides)


def check_wake_word_against(vocabulary: Vocabulary, word: str | None) -> None:
    if word is not None:
        check_wake_word(word)
        if taken := Repertoire.of(vocabulary).match(word):
            raise HoloVoiceError(f"the wake word {word!r} is a command of {taken.intent}; choose another")
