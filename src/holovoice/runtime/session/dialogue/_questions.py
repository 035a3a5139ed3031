"""The one question that the assistant may have open, and what answers it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from holovoice._arrays import SAMPLE_RATE, samples_in
from holovoice.commands._match import Match
from holovoice.commands._selection import AskedSlot, BuiltinPhrase
from holovoice.commands._vocabulary import VocabularySource
from holovoice.runtime.messages._events import Choice, Event, Question, QuestionEnd
from holovoice.runtime.messages._requests import Id
from holovoice.runtime.session.queues._replies import ReplyQueue
from holovoice.runtime.session.scene._references import ResolvedUtterance

TIME_TO_ANSWER = samples_in(8000)
TIME_TO_SAY_A_LETTER = samples_in(70)
LONGEST_STALL_S = 2.0  # of audio that is only late

Kind = Literal["confirm", "slot", "choice"]

_ANSWERS: dict[Kind, tuple[BuiltinPhrase, ...]] = {
    "confirm": ("yes", "no", "cancel"),
    "slot": ("cancel",),
    "choice": ("first", "second", "cancel"),
}


class Intention(NamedTuple):
    """A command that has not fired yet."""

    said: ResolvedUtterance
    match: Match
    source: VocabularySource | None  # of its vocabulary

    @property
    def slots(self) -> dict[str, object]:
        return self.match.slots | self.said.named


@dataclass(frozen=True)
class Open:
    kind: Kind
    utterance: int
    intentions: tuple[Intention, ...]
    anchors: frozenset[Id]
    lapses_at: int


class QuestionTracker:
    def __init__(self, emit: Callable[[Event], None], replies: ReplyQueue, on_change: Callable[[], None]) -> None:
        self._emit, self._replies, self._on_change = emit, replies, on_change
        self.open: Open | None = None
        self.deadline_s: float | None = None  # if no more audio comes
        self._heard_until = 0

    @property
    def builtins(self) -> tuple[BuiltinPhrase, ...]:
        return _ANSWERS[self.open.kind] if self.open else ()

    @property
    def asking(self) -> AskedSlot | None:
        if not self.open or self.open.kind != "slot":
            return None
        _, match, source = self.open.intentions[0]
        assert source and match.missing_slot
        return AskedSlot(source, match.intent, match.missing_slot)

    def ask(
        self, kind: Kind, text: str, intentions: tuple[Intention, ...], anchors: frozenset[Id], utterance: int, now: int
    ) -> None:
        self.close("superseded")
        self.open = Open(kind, utterance, intentions, anchors, now + TIME_TO_ANSWER + len(text) * TIME_TO_SAY_A_LETTER)
        choices = tuple(
            Choice(each.match.vocabulary, each.match.intent, each.slots, each.said.text) for each in intentions
        )
        self._emit(
            Question(utterance, kind, text, choices, intentions[0].match.missing_slot if kind == "slot" else None)
        )
        self._on_change()

    def close(self, reason: str) -> None:
        if self.open:
            self._emit(QuestionEnd(self.open.utterance, reason))
            self._replies.drop_answer_to(self.open.utterance)
            self.open = self.deadline_s = None
            self._on_change()

    def lapse(self, now: int) -> None:
        if self.open and now > self.open.lapses_at:
            self.close("timeout")

    def lapse_unheard(self, now: int, now_s: float) -> None:
        """Time is counted in audio, and where that has stopped, on the clock of the ticks."""
        if self.open and (self.deadline_s is None or now != self._heard_until):
            self._heard_until, self.deadline_s = (
                now,
                now_s + max(LONGEST_STALL_S, (self.open.lapses_at - now) / SAMPLE_RATE),
            )
        elif self.deadline_s is not None and now_s >= self.deadline_s:
            self.close("timeout")
