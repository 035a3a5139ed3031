"""The one question that the assistant may have open, and what answers it."""

from collections import deque
from dataclasses import dataclass
from typing import Literal, NamedTuple

from holovoice._arrays import SAMPLE_RATE, samples_in
from holovoice.commands._match import Match
from holovoice.commands._selection import AskedSlot, BuiltinPhrase
from holovoice.commands._vocabulary import VocabularySource
from holovoice.runtime.messages._events import Choice, Question, QuestionEnd, Rejected
from holovoice.runtime.messages._requests import Id
from holovoice.runtime.session.queues._outbox import Outbox
from holovoice.runtime.session.scene._references import ResolvedUtterance

TIME_TO_ANSWER = samples_in(8000)
TIME_TO_SAY_A_LETTER = samples_in(70)
LONGEST_STALL_S = 2.0  # audio that stops for less than this is taken to be only late

QuestionKind = Literal["confirm", "slot", "choice"]

_ANSWER_PHRASES: dict[QuestionKind, tuple[BuiltinPhrase, ...]] = {
    "confirm": ("yes", "no", "cancel"),
    "slot": ("no", "cancel"),
    "choice": ("first", "second", "no", "cancel"),
}


class PendingCommand(NamedTuple):
    """A command that has been recognised, and has not fired yet."""

    said: ResolvedUtterance
    match: Match
    source: VocabularySource | None  # of its vocabulary

    @property
    def slots(self) -> dict[str, object]:
        return self.match.slots | self.said.named


@dataclass(frozen=True, eq=False)
class OpenQuestion:
    """A question that the wearer can still answer, with the commands that depend on the answer."""

    kind: QuestionKind
    utterance: int
    commands: tuple[PendingCommand, ...]
    anchors: frozenset[Id]
    times_out_at: int  # a sample index


class QuestionTracker:
    """Holds the open question, tells the client when it opens and ends, and times it out.

    Time is counted in audio, and where the audio has stopped, on the driver's clock.
    """

    def __init__(self, outbox: Outbox) -> None:
        self.open: OpenQuestion | None = None
        self.deadline_s: float | None = None  # if no more audio comes
        self._outbox = outbox
        self._held: deque[tuple[ResolvedUtterance, Match]] = deque()
        self._position = 0  # the end of the latest hop
        self._position_at_deadline = 0  # when `deadline_s` was worked out

    @property
    def answer_phrases(self) -> tuple[BuiltinPhrase, ...]:
        return _ANSWER_PHRASES[self.open.kind] if self.open else ()

    @property
    def asked_slot(self) -> AskedSlot | None:
        if not self.open or self.open.kind != "slot":
            return None
        _, match, source = self.open.commands[0]
        assert source and match.missing_slot
        return AskedSlot(source, match.intent, match.missing_slot)

    def ask(
        self,
        kind: QuestionKind,
        text: str,
        commands: tuple[PendingCommand, ...],
        anchors: frozenset[Id],
        utterance: int,
    ) -> None:
        self.close("superseded")
        times_out_at = self._position + TIME_TO_ANSWER + len(text) * TIME_TO_SAY_A_LETTER
        self.open = OpenQuestion(kind, utterance, commands, anchors, times_out_at)
        choices = tuple(
            Choice(each.match.vocabulary, each.match.intent, each.slots, each.said.text) for each in commands
        )
        slot = commands[0].match.missing_slot if kind == "slot" else None
        self._outbox.events.add(Question(utterance, kind, text, choices, slot))

    def hold(self, said: ResolvedUtterance, match: Match) -> None:
        """Keep a later command of the chain that led to the question, until that is answered."""
        self._held.append((said, match))

    def take_released(self) -> tuple[ResolvedUtterance, Match] | None:
        """The next command that was held, once no question stands before it."""
        return self._held.popleft() if self._held and not self.open else None

    def close(self, reason: str) -> None:
        if self.open:
            self._outbox.events.add(QuestionEnd(self.open.utterance, reason))
            self._outbox.replies.drop_for_utterance(self.open.utterance)
            self.open = None
            while self._held and reason != "answered":
                said, _ = self._held.popleft()
                detail = "the command before it in the chain did not fire"
                self._outbox.events.add(
                    Rejected(utterance=said.utterance, text=said.text, reason="cancelled", detail=detail)
                )
            self.deadline_s = None

    def advance_to(self, position: int, *, may_time_out: bool) -> None:
        self._position = position
        if self.open and may_time_out and position > self.open.times_out_at:
            self.close("timeout")

    def expire(self, now_s: float, *, is_waiting: bool) -> None:
        """While the session waits for the worker, the answer may be among the audio that it has yet to read."""
        if not self.open or is_waiting:
            self.deadline_s = None
            return
        if self.deadline_s is None or self._position != self._position_at_deadline:
            self._position_at_deadline = self._position
            self.deadline_s = now_s + max(LONGEST_STALL_S, (self.open.times_out_at - self._position) / SAMPLE_RATE)
        elif now_s >= self.deadline_s:
            self.close("timeout")
