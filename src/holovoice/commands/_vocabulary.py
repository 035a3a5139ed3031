"""A compiled vocabulary."""

from copy import copy, deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from holovoice._errors import HoloVoiceError
from holovoice._position import Position
from holovoice._textfile import read_text
from holovoice.commands._automaton import Automaton
from holovoice.commands._compiler import compile_network
from holovoice.commands._definition import STRICTNESS, Mistake
from holovoice.commands._lexicon import lexicon
from holovoice.commands._number_words import spell_out
from holovoice.commands._responses import placeholders, plain_number, render, replies
from holovoice.commands._sentences_file import read_sentences
from holovoice.commands._summary import summary
from holovoice.commands._symbols import spelling
from holovoice.commands._wake_word import ALONE, add_wake_word, check_wake_word
from holovoice.commands._yaml import suggest

DEFAULT_VOCABULARY = Path(__file__).with_name("default.yaml")
MAX_FILE_BYTES = 4 * 1024 * 1024


@dataclass(frozen=True)
class Source:
    """All that another process needs to compile the same vocabulary."""

    path: Path
    text: str
    language: str | None = None  # overrides the file's


@dataclass(frozen=True)
class Match:
    intent: str
    slots: dict[str, Any]
    reply: str
    strictness: float
    can_go_on: bool  # a longer command begins with the same words
    is_urgent: bool = False
    reply_position: Position | None = None
    has_wake_word: bool = False  # said alone, it has no intent

    @property
    def meaning(self) -> str:
        """The same for every wording of one command."""
        return repr((self.intent, sorted(self.slots.items()), self.has_wake_word))


class Vocabulary:
    def __init__(self, source: Source) -> None:
        self.source, self.id = source, source.path.stem
        try:
            definition = read_sentences(source.text)
            self.definition = replace(definition, language=source.language or definition.language)
            self._entry, self._slots = compile_network(self.definition)
            self._check_responses()
        except Mistake as mistake:
            raise HoloVoiceError(f"{source.path}:{mistake.line}: {mistake}") from None
        self.language = self.definition.language
        self.intents = list(dict.fromkeys(block.intent for block in self.definition.blocks))
        self.automaton = Automaton(self._entry)
        self._wake_word_goes_on = False

    @classmethod
    def load(cls, path: Path | None = None, language: str | None = None) -> "Vocabulary":
        path = path or DEFAULT_VOCABULARY
        return cls(Source(path, read_text(path, MAX_FILE_BYTES), language))

    def with_wake_word(self, word: str | None) -> "Vocabulary":
        """A copy that also takes the wake word, alone or before any command."""
        if word is None:
            return self
        check_wake_word(word)
        if taken := self.match(word):
            raise HoloVoiceError(f"the wake word {word!r} is a command of {taken.intent}; choose another")
        woken = copy(self)
        woken.automaton = Automaton(add_wake_word(self._entry, word, self.definition))
        woken.summary = (*self.summary, *(f"{word}, {each}" for each in self.summary[:1]), word)
        woken._wake_word_goes_on = self.automaton.advance(self.automaton.start(), word) is not None
        return woken

    def match(self, text: str) -> Match | None:
        if (reading := self.automaton.read(text)) is None:
            return None
        if reading.effects[-1][1] == ALONE:
            return Match("", {}, "", STRICTNESS["medium"], self._wake_word_goes_on, has_wake_word=True)
        has_wake_word = reading.effects[0][0] == "wake"
        spoken: dict[str, Any] = {}
        value: Any = 0
        for kind, operand in reading.effects[has_wake_word:-1]:
            if kind == "slot":
                spoken[operand], value = value, 0
            elif kind == "value":
                value = operand
            else:
                value = plain_number(value + operand if kind == "add" else value * operand)
        block = self.definition.blocks[reading.effects[-1][1]]
        slots = deepcopy({**block.slots, **spoken})  # a handler may change what it is given
        # Judged as spoken: "20" begins no other number to 50, but "twenty" does.
        if (in_words := spell_out(text, self.language)) != text:
            reading = self.automaton.read(in_words)
        can_go_on = (reading is None or reading.can_go_on) and not block.is_urgent
        manner = block.strictness, can_go_on, block.is_urgent, block.reply_position, has_wake_word
        return Match(block.intent, slots, render(block.response, slots), *manner)

    @cached_property
    def summary(self) -> tuple[str, ...]:
        return tuple(summary(self.definition))

    def is_aside(self, text: str) -> bool:
        return spelling(text) in map(spelling, (*lexicon(self.language).asides, *self.definition.skip_words))

    def likely_replies(self, limit: int) -> list[str]:
        """Replies worth preparing: the fixed ones, then each response that has few enough variants to fit."""
        groups = (replies(*each, limit + 1) for each in zip(self.definition.blocks, self._slots, strict=True))
        chosen: dict[str, None] = {}
        for group in sorted(groups, key=len):
            if len(chosen) + len(group) <= limit:
                chosen.update(dict.fromkeys(group))
        return list(chosen)

    def _check_responses(self) -> None:
        known: dict[str, set[str]] = {}
        for block, slots in zip(self.definition.blocks, self._slots, strict=True):
            known.setdefault(block.intent, set()).update(block.slots, slots)
        for block in self.definition.blocks:
            for name in placeholders(block.response):
                if name not in known[block.intent]:
                    hint = suggest(name, iter(known[block.intent]))
                    raise Mistake(block.response_line, f"{block.intent!r} has no slot {name!r}{hint}")
