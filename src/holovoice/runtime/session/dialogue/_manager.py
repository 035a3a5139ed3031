"""What an utterance leads to once it is understood, or is not: a command, a question, a reply or a rejection."""

from collections.abc import Callable, Container
from dataclasses import dataclass, replace
from typing import NamedTuple

from holovoice._position import as_position
from holovoice.commands._active_grammar import CommandExample
from holovoice.commands._match import Match
from holovoice.commands.language._phrasebook import phrasebook
from holovoice.runtime.messages._calls import HandlerOutcome, Intent, Reply, Unmatched
from holovoice.runtime.messages._events import Command, Error, Event, Help, Offer, Rejected
from holovoice.runtime.messages._observer import SessionObserver
from holovoice.runtime.messages._requests import Id
from holovoice.runtime.session._vocabularies import SessionVocabularies
from holovoice.runtime.session.dialogue._chat import Chat
from holovoice.runtime.session.dialogue._questions import Intention, Kind, QuestionTracker
from holovoice.runtime.session.queues._calls import CallQueue
from holovoice.runtime.session.queues._replies import ReplyQueue
from holovoice.runtime.session.scene._references import ReferenceResolver, ResolvedUtterance
from holovoice.runtime.session.turns._steps import Refused

SPOKEN_EXAMPLES, LISTED_EXAMPLES = 5, 1000


@dataclass(frozen=True)
class Responders:
    """Who can be called on, outside the session."""

    handled: Container[str] = ()  # the server's intents whose reply waits for a handler
    takes_unmatched: bool = False
    chats: bool = False


class Parts(NamedTuple):
    session: str
    vocabularies: SessionVocabularies
    references: ReferenceResolver
    dialogue: QuestionTracker
    replies: ReplyQueue
    observer: SessionObserver
    emit: Callable[[Event], None]
    now: Callable[[], int]
    on_fired: Callable[[Match], None]


class DialogueManager:
    def __init__(self, parts: Parts, responders: Responders) -> None:
        self._session, self._vocabularies, self._references, self._dialogue, self._replies = parts[:5]
        self._observer, self._emit, self._now, self._on_fired = parts[5:]
        self._helpers, self._words = responders, phrasebook(parts.vocabularies.main.language)
        self.calls = CallQueue()
        self.chat = Chat(parts.references.scene, self.calls, parts.replies, parts.emit)
        self._waiting: dict[
            int, tuple[ResolvedUtterance, frozenset[Id], bool]
        ] = {}  # by ticket; the last says whether it fired

    @property
    def awaits_handler(self) -> bool:
        return bool(self._waiting)

    def understand(self, said: ResolvedUtterance, match: Match) -> None:
        if match.role in ("builtin", "answer"):
            self._answer(said, match)
            return
        if not self._dialogue.open or self._dialogue.open.utterance < said.utterance:
            self._dialogue.close("superseded")
        elif match.question(said.text):  # from a handler that took its time
            self._reject(said, Refused(said.text, "no_match", "a later utterance has a question open"))
            return
        if intention := self._intention(said, match):
            self._pursue(intention, said)

    def refuse(self, said: ResolvedUtterance, refusal: Refused) -> None:
        if refusal.rivals and self._offer(said, refusal):
            return
        if refusal.words and self._helpers.takes_unmatched:
            self._observer.on_diverted(said.utterance, "unmatched")
            unmatched = Unmatched(self._session, said.utterance, refusal.words, refusal.reason, said.target)
            self._call(unmatched, said, lambda outcome: self._take_up(said, refusal, outcome))
        else:
            self._give_up(said, refusal)

    def help(self, examples: list[CommandExample], utterance: int | None) -> None:
        offers = tuple(Offer(*each) for each in examples[:LISTED_EXAMPLES])
        self._emit(Help(offers, len(examples), utterance))
        if utterance:
            texts = list(dict.fromkeys(each.text.replace("{", "").replace("}", "")[:200] for each in examples))
            more = self._words.more.format(len(texts) - SPOKEN_EXAMPLES) * (len(texts) > SPOKEN_EXAMPLES)
            text = f"{self._words.you_can_say.format('; '.join(texts[:SPOKEN_EXAMPLES]))} {more}"
            self._replies.say(text.strip(), utterance=utterance)

    def forget(self, anchor: Id) -> None:
        if self._dialogue.open and anchor in self._dialogue.open.anchors:
            self._dialogue.close("gone")
        self.chat.forget(anchor)
        self._replies.forget(anchor)
        for ticket, (said, anchors, has_fired) in list(self._waiting.items()):
            if anchor in anchors:
                self.calls.cancel(ticket)
                del self._waiting[ticket]
                self._observer.on_answered(said.utterance, speaks=False)
                if not has_fired:
                    self._reject(said, Refused("", "gone", "its anchor has left the scene"))

    def check_question(self) -> None:
        """A question goes with its vocabulary, and with what it refers to."""
        for said, match, source in self._dialogue.open.intentions if self._dialogue.open else ():
            is_current = source == self._vocabularies.source_of(match.vocabulary, is_servers=match.role == "server")
            if not is_current or any(map(self._references.scene.is_lost, said.objects)):
                self._dialogue.close("gone")

    def _intention(self, said: ResolvedUtterance, match: Match) -> Intention | None:
        if match.role == "client" and (owner := self._vocabularies.object_of(match.vocabulary)) is not None:
            said = replace(said, target=owner)
        if isinstance(named := self._name(said, match), Refused):
            self._reject(said, named)
            return None
        return Intention(
            named, match, self._vocabularies.source_of(match.vocabulary, is_servers=match.role == "server")
        )

    def _name(self, said: ResolvedUtterance, match: Match) -> ResolvedUtterance | Refused:
        if any(map(self._references.scene.is_lost, said.objects)):
            return Refused("", "gone", "what it refers to has left the scene")
        return self._references.name(said, match)

    def _pursue(self, intention: Intention, latest: ResolvedUtterance) -> None:
        said, match, _ = intention
        if question := match.question(said.text):
            self._ask("slot" if match.missing_slot else "confirm", question, (intention,), latest)
        else:
            self._fire(intention, latest)

    def _ask(self, kind: Kind, text: str, intentions: tuple[Intention, ...], latest: ResolvedUtterance) -> None:
        anchors = frozenset[Id]().union(*(self._references.anchors(each.said) for each in intentions))
        self._observer.on_diverted(latest.utterance, "question")
        self._dialogue.ask(kind, text, intentions, anchors, latest.utterance, self._now())
        self._replies.say(text, utterance=latest.utterance, anchors=anchors)

    def _answer(self, said: ResolvedUtterance, answer: Match) -> None:
        question, asking = self._dialogue.open, self._dialogue.asking
        is_slot = answer.role == "answer" and asking and asking.slot in answer.slots
        if not question or not (is_slot or answer.intent in self._dialogue.builtins):
            self._reject(said, Refused(said.text, "no_match", "no question is open"))
            return
        first, match, source = question.intentions[answer.intent == "second" and not is_slot]
        if is_slot:
            if isinstance(named := self._name(said, answer), Refused):
                self._reject(said, named)
                return
            first = replace(first, text=f"{first.text.rstrip('.!?')}, {said.text}", named=first.named | named.named)
            match = match.with_answer(answer)
        elif answer.intent in ("no", "cancel"):
            self._dialogue.close("cancelled")
            self._observer.on_diverted(said.utterance, "answer")
            self._replies.say(self._words.cancelled, utterance=said.utterance)
            return
        self._dialogue.close("answered")
        confidence = said.confidence if question.kind == "choice" else min(first.confidence, said.confidence)
        intention = Intention(replace(first, confidence=confidence), match, source)
        (self._fire if question.kind == "confirm" else self._pursue)(intention, said)

    def _offer(self, said: ResolvedUtterance, refusal: Refused) -> bool:
        intentions: list[Intention] = []
        for rival in refusal.rivals:
            if isinstance(named := self._name(replace(said, text=rival.text), rival.match), Refused):
                return False
            intentions += filter(None, [self._intention(named, rival.match)])
        self._reject(said, refusal, is_answered=True)
        text = self._words.did_you_mean.format(*(each.text.strip(" .!?") for each in refusal.rivals))
        self._ask("choice", text, tuple(intentions), said)
        return True

    def _fire(self, intention: Intention, latest: ResolvedUtterance) -> None:
        said, match, _ = intention
        command = Command(
            session=self._session,
            utterance=latest.utterance,
            vocabulary=match.vocabulary,
            intent=match.intent,
            slots=intention.slots,
            text=said.text,
            confidence=round(said.confidence, 3),
            start_us=latest.start_us,
            end_us=latest.end_us,
            direction=said.direction,
            target=said.target,
            pointers=said.pointers,
        )
        self._emit(command)
        self._references.note_acted_on(said)
        said = replace(said, utterance=latest.utterance)
        if match.role == "server" and match.intent in self._helpers.handled:
            self._call(command, said, lambda outcome: self._reply(said, outcome, match))
        else:
            self._reply(said, None, match)
        self._on_fired(match)

    def _call(
        self, call: Command | Unmatched, said: ResolvedUtterance, receiver: Callable[[HandlerOutcome], None]
    ) -> None:
        def receive(outcome: HandlerOutcome) -> None:
            del self._waiting[ticket]
            receiver(outcome)

        ticket = self.calls.place(call, receive)
        self._waiting[ticket] = said, self._references.anchors(said), isinstance(call, Command)

    def _reply(self, said: ResolvedUtterance, reply: HandlerOutcome, match: Match | None = None) -> None:
        """Give a handler's reply or its failure, or with None, the vocabulary's reply."""
        if match and not isinstance(reply, Reply | Error):
            reply = Reply(reply if isinstance(reply, str) else match.reply, position=match.action.reply_position)
        reply = Reply(reply) if isinstance(reply, str) else reply
        self._observer.on_answered(said.utterance, speaks=isinstance(reply, Reply) and bool(reply.text))
        if isinstance(reply, Error):
            self._emit(reply)
        elif isinstance(reply, Reply) and reply.text:
            position = None if reply.position is None else as_position(reply.position)
            anchors = self._references.anchors(said)
            self._replies.say(reply.text, utterance=said.utterance, position=position, anchors=anchors)

    def _take_up(self, said: ResolvedUtterance, refusal: Refused, outcome: HandlerOutcome) -> None:
        if isinstance(outcome, Intent):
            main = self._vocabularies.main
            if block := next((each for each in main.definition.blocks if each.intent == outcome.name), None):
                given = {slot: outcome.slots.get(slot) for slot in main.scene_slots(outcome.name)}
                named = {slot: id for slot, id in given.items() if isinstance(id, str | int)}
                things = {slot: self._references.scene.things.get(id) for slot, id in named.items()}
                slots = {**outcome.slots, **{slot: each.name for slot, each in things.items() if each and each.name}}
                match = Match(block.action, slots, main.id, language=main.language)
                self.understand(replace(said, named=named), match)
                return
            outcome = Error(
                "handler_failed", f"the handler of unmatched speech gave the unknown intent {outcome.name!r}"
            )
        if outcome is None:
            self._give_up(said, refusal)
        else:
            self._reject(said, refusal, is_answered=not isinstance(outcome, Error))
            self._reply(said, outcome)

    def _give_up(self, said: ResolvedUtterance, refusal: Refused) -> None:
        # A chat model would answer a command or an answer that was nearly heard as if it had obeyed.
        chats = self._helpers.chats and bool(refusal.words) and refusal.reason == "no_match" and not self._dialogue.open
        self._reject(said, refusal, is_answered=chats)
        if chats:
            self.chat.ask(replace(said, text=refusal.words))

    def _reject(self, said: ResolvedUtterance, refusal: Refused, *, is_answered: bool = False) -> None:
        self._emit(
            Rejected(
                utterance=said.utterance,
                text=refusal.heard,
                reason=refusal.reason,
                detail=refusal.detail,
                answered=is_answered,
                retry_after_ms=refusal.retry_after_ms,
            )
        )
