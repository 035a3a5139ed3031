"""All that a wearer can say at one moment: vocabularies, the scene's names, the wake word, and answers."""

import json
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from holovoice._errors import HoloVoiceError
from holovoice.commands._match import Match, Role, interpret
from holovoice.commands._selection import BuiltinPhrase, GrammarSelection
from holovoice.commands._vocabulary import Vocabulary, VocabularySource
from holovoice.commands.definition._model import CommandAction
from holovoice.commands.definition._summary import merged
from holovoice.commands.grammar._automaton import Automaton
from holovoice.commands.grammar._network import Node
from holovoice.commands.grammar._scene_names import SceneNameLists
from holovoice.commands.grammar._wake_word import ALONE, add_wake_word, after_wake_word, check_wake_word
from holovoice.commands.language._lexicon import lexicon
from holovoice.commands.language._number_words import spell_out
from holovoice.commands.language._phrasebook import phrasebook
from holovoice.commands.language._symbols import spelling


class CommandExample(NamedTuple):
    """One sentence that would fire an intent, for "what can I say"."""

    vocabulary: str
    intent: str
    text: str


class _Layer(NamedTuple):
    """One vocabulary within an active grammar, with whose it is and where its network begins."""

    vocabulary: Vocabulary
    role: Role
    entry: Node


@cache
def _builtin(name: BuiltinPhrase, language: str) -> _Layer:
    intent = {"strictness": "high" if name == "yes" else "medium"}  # a stray "yes" is the costliest
    intents = {name: {**intent, "data": [{"sentences": [getattr(phrasebook(language), name)]}]}}
    vocabulary = Vocabulary(VocabularySource(Path(), json.dumps({"intents": intents}), language))
    return _Layer(vocabulary, "builtin", vocabulary.network.entry)


class ActiveGrammar:
    """One automaton for all that can be said at one moment, which also finds what a text means."""

    def __init__(
        self,
        selection: GrammarSelection,
        compiled: Mapping[VocabularySource, Vocabulary],
        names: SceneNameLists | None = None,
    ) -> None:
        self._selection = selection
        self._names = names
        self._vocabularies = [compiled[source] for source in selection.sources]
        self._main = self._vocabularies[-1]
        self.language = self._main.language
        self._offered = self._vocabularies if selection.includes_server_vocabulary else self._vocabularies[:-1]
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
    def of(cls, vocabulary: Vocabulary, wake_word: str | None = None) -> "ActiveGrammar":
        return cls(GrammarSelection((vocabulary.source,), wake_word=wake_word), {vocabulary.source: vocabulary})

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
    def examples(self) -> list[CommandExample]:
        offered = (each.vocabulary for each in self._layers if each.role in ("server", "client"))
        found = (CommandExample(each.id, *example) for each in offered for example in each.examples.items())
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
            return Match(CommandAction(""), {}, can_go_on=self._wake_word_goes_on, has_wake_word=True)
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
        if taken := ActiveGrammar.of(vocabulary).match(word):
            raise HoloVoiceError(f"the wake word {word!r} is a command of {taken.intent}; choose another")
