"""What a sentence means."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from holovoice.commands.definition._effects import Effect
from holovoice.commands.definition._model import CommandAction, SentenceBlock, VocabularyDefinition
from holovoice.commands.definition._responses import plain_number, render
from holovoice.commands.definition._scene_name import SceneName
from holovoice.commands.formats._srgs_tags import slots_from_tags
from holovoice.commands.language._phrasebook import phrasebook
from holovoice.commands.language._symbols import locate

# Whose phrase it is. A `builtin` is the assistant's own, and an `answer` fills the slot that was asked for.
Role = Literal["server", "client", "builtin", "answer"]


@dataclass(frozen=True)
class Match:
    """The meaning of a sentence that a grammar accepts: its intent and its slots' values."""

    action: CommandAction
    slots: dict[str, Any]
    vocabulary: str = ""
    role: Role = "server"
    language: str = "en"
    can_go_on: bool = False  # a longer command begins with the same words
    has_wake_word: bool = False  # said alone, it has no intent
    is_respelled: bool = False  # it matched only once its numbers were taken apart
    names: Mapping[str, SceneName | None] = field(default_factory=dict)  # slots of scene lists; None for a fixed value
    free_text: Mapping[range, str] = field(default_factory=dict)  # where in the sentence, and any slot that it fills

    @property
    def intent(self) -> str:
        return self.action.intent

    @property
    def strictness(self) -> float:
        return self.action.strictness

    @property
    def is_urgent(self) -> bool:
        return self.action.is_urgent

    @property
    def reply(self) -> str:
        return render(self.action.response, self.slots)

    @property
    def missing_slot(self) -> str | None:
        return next((name for name in self.action.asks if name not in self.slots), None)

    @property
    def meaning(self) -> str:
        """The same for every wording of one command, whatever its free text."""
        fixed = sorted((name, value) for name, value in self.slots.items() if name not in self.free_text.values())
        return repr((self.role, self.vocabulary, self.intent, fixed))

    def question(self, text: str) -> str:
        """What must be asked before this can fire, if anything."""
        if self.missing_slot:
            return render(self.action.asks[self.missing_slot], self.slots)
        if self.action.confirm is True:
            return phrasebook(self.language).did_you_say.format(text.strip(" .!?"))
        return render(self.action.confirm or "", self.slots)

    def with_answer(self, answer: "Match") -> "Match":
        return replace(self, slots=self.slots | answer.slots, names={**self.names, **answer.names})


def interpret(effects: tuple[Effect, ...], text: str, definition: VocabularyDefinition) -> Match | None:
    """From what a path through one vocabulary's network left behind."""
    block: SentenceBlock = definition.blocks[effects[-1][1]]
    if (spoken := slots_from_tags(effects) if definition.has_tags else {}) is None:
        return None
    names: dict[str, SceneName | None] = {}
    free_text: dict[range, str] = {}
    value: Any = 0
    first = 0
    span = None
    for kind, operand in effects:
        if kind in ("slot", "scene_slot"):
            if kind == "scene_slot":
                names[operand] = value if isinstance(value, SceneName) else None
            if span:
                free_text[span] = operand
            spoken[operand] = value.text if isinstance(value, SceneName) else value
            value = 0
            span = None
        elif kind == "value":
            value = operand
        elif kind in ("add", "scale"):
            value = plain_number(value + operand if kind == "add" else value * operand)
        elif kind == "open":
            first = operand
        elif kind == "close":
            span = locate(text, first, operand)
            value = text[span.start : span.stop]
            free_text[span] = ""
    slots = deepcopy({**block.slots, **spoken})  # a handler may change what it is given
    return Match(block.action, slots, language=definition.language, names=names, free_text=free_text)
