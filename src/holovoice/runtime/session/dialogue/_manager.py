"""What an utterance leads to once it is understood, or is not: a command, a question, a reply or a rejection."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from holovoice._position import as_position
from holovoice.commands._active_grammar import CommandExample
from holovoice.commands._match import Match
from holovoice.commands._vocabulary import VocabularySource
from holovoice.commands.language._phrasebook import phrasebook
from holovoice.commands.language._words import begins_with_refusal
from holovoice.runtime.messages._calls import HandlerOutcome, Intent, Reply, Unmatched
from holovoice.runtime.messages._events import Command, Error, Help, Offer, Rejected
from holovoice.runtime.messages._inputs import HandlerResult
from holovoice.runtime.messages._requests import Id, Say
from holovoice.runtime.session.dialogue._chat import Chat
from holovoice.runtime.session.dialogue._questions import PendingCommand, QuestionKind, QuestionTracker
from holovoice.runtime.session.dialogue._responders import Responders
from holovoice.runtime.session.dialogue._vocabularies import SessionVocabularies
from holovoice.runtime.session.queues._outbox import Outbox
from holovoice.runtime.session.scene._references import ReferenceResolver, ResolvedUtterance
from holovoice.runtime.session.turns._outcomes import Refused

MAX_SPOKEN_EXAMPLES = 5
MAX_SPOKEN_EXAMPLE_CHARS = 200
MAX_LISTED_EXAMPLES = 1000


class _HandlerCall(NamedTuple):
    """An utterance that waits for a user's handler."""

    said: ResolvedUtterance
    anchors: frozenset[Id]
    cause: Match | Refused  # the command that fired, or why none did


class DialogueManager:
    """Fires a recognised command, or first asks about it, and arranges the reply.

    The methods that can fire a command return its match if they did, and None otherwise.
    """

    def __init__(
        self, vocabularies: SessionVocabularies, references: ReferenceResolver, responders: Responders, outbox: Outbox
    ) -> None:
        self.questions = QuestionTracker(outbox)
        self.chat = Chat(references.scene, outbox)
        self._vocabularies = vocabularies
        self._references = references
        self._responders = responders
        self._outbox = outbox
        self._phrases = phrasebook(vocabularies.main.language)
        self._handler_calls: dict[int, _HandlerCall] = {}  # by ticket
        self._cancelled_in = 0  # the latest utterance that refused a question

    @property
    def awaits_handler(self) -> bool:
        return bool(self._handler_calls)

    def understand(self, said: ResolvedUtterance, match: Match) -> Match | None:
        """Take a command, or the answer to a question."""
        if match.role in ("builtin", "answer"):
            return self._take_answer(said, match)
        question = self.questions.open
        if question and said.follows_in_chain and not match.is_urgent:  # it must not overtake the command before it
            self._outbox.observer.on_diverted(said.utterance, "question")
            self.questions.hold(said, match)
            return None
        if said.follows_in_chain and self._cancelled_in == said.utterance - 1:
            self._outbox.replies.drop_for_utterance(self._cancelled_in)  # "no, pressure 115" needs no "Cancelled"
        if not question or question.utterance < said.utterance:
            self.questions.close("superseded")
        elif match.question(said.text):  # from a handler that took its time
            self._reject(said, Refused(said.text, "no_match", "a later utterance has a question open"))
            return None
        command = self._resolve(said, match)
        if isinstance(command, Refused):
            self._reject(said, command)
            return None
        return self._ask_or_fire(command, said)

    def refuse(
        self, said: ResolvedUtterance, refusal: Refused, rivals: Sequence[tuple[ResolvedUtterance, Match]] = ()
    ) -> None:
        """Take speech that was no command. A question, a handler or the chat endpoint may still take it up."""
        if begins_with_refusal(refusal.addressed_words or refusal.heard, self._vocabularies.main.language):
            self.questions.close("cancelled")  # whatever followed the "no", a later "yes" must not fire it
        if rivals and self._ask_which(said, refusal, rivals):
            return
        if refusal.addressed_words and self._responders.takes_unmatched:
            self._outbox.observer.on_diverted(said.utterance, "unmatched")
            slot = refusal.out_of_range.slot if refusal.out_of_range else None
            call = Unmatched(
                self._outbox.session,
                said.utterance,
                refusal.addressed_words,
                refusal.reason,
                said.target,
                slot,
                refusal.detail,
            )
            self._call_handler(call, said, refusal)
        else:
            self._chat_or_reject(said, refusal)

    def take_handler_result(self, result: HandlerResult) -> Match | None:
        call = self._handler_calls.pop(result.ticket, None)
        if not call:
            return None
        if isinstance(call.cause, Refused):
            return self._take_unmatched_result(call.said, call.cause, result.outcome)
        self._reply_to_command(call.said, call.cause, result.outcome)
        return None

    def give_help(self, examples: list[CommandExample], utterance: int | None) -> None:
        """List what can be said, and if the wearer asked, speak the first few."""
        offers = tuple(Offer(*each) for each in examples[:MAX_LISTED_EXAMPLES])
        self._outbox.events.add(Help(offers, len(examples), utterance))
        if not utterance:
            return
        unbraced = (each.text.replace("{", "").replace("}", "")[:MAX_SPOKEN_EXAMPLE_CHARS] for each in examples)
        texts = list(dict.fromkeys(unbraced))
        reply = self._phrases.you_can_say.format("; ".join(texts[:MAX_SPOKEN_EXAMPLES]))
        if len(texts) > MAX_SPOKEN_EXAMPLES:
            reply += " " + self._phrases.more.format(len(texts) - MAX_SPOKEN_EXAMPLES)
        self._outbox.replies.say(reply.strip(), utterance=utterance)

    def say(self, request: Say) -> None:
        if self._references.scene.is_lost(request.anchor):
            return
        anchors = frozenset(() if request.anchor is None else [request.anchor])
        self._outbox.replies.say(
            request.text, id=request.id, replace=bool(request.replace), position=request.position, anchors=anchors
        )

    def hush(self) -> None:
        self.chat.stop()
        self._outbox.replies.drop_all()

    def interrupt(self) -> None:
        """Stop speaking, because the wearer has begun to. Replies that cannot be heard yet are kept."""
        self.chat.stop()
        if self._outbox.replies.is_audible:
            self._outbox.replies.drop_all()

    def forget_anchor(self, anchor: Id) -> None:
        """Drop the question, the replies and the calls that belong to an anchor that has left the scene."""
        if self.questions.open and anchor in self.questions.open.anchors:
            self.questions.close("gone")
        self.chat.forget_anchor(anchor)
        self._outbox.replies.drop_for_anchor(anchor)
        for ticket, call in list(self._handler_calls.items()):
            if anchor in call.anchors:
                self._outbox.calls.cancel(ticket)
                del self._handler_calls[ticket]
                self._outbox.observer.on_answered(call.said.utterance, speaks=False)
                if isinstance(call.cause, Refused):
                    self._reject(call.said, Refused("", "gone", "its anchor has left the scene"))

    def close_stale_question(self) -> None:
        """A question goes with its vocabulary, and with what it refers to."""
        for said, match, source in self.questions.open.commands if self.questions.open else ():
            if source != self._source_of(match) or any(map(self._references.scene.is_lost, said.objects)):
                self.questions.close("gone")

    # From a match to a command.

    def _source_of(self, match: Match) -> VocabularySource | None:
        return self._vocabularies.source_of(match.vocabulary, is_servers=match.role == "server")

    def _resolve(self, said: ResolvedUtterance, match: Match) -> PendingCommand | Refused:
        owner = self._vocabularies.object_of(match.vocabulary) if match.role == "client" else None
        resolved = self._references.resolve_names(said if owner is None else replace(said, target=owner), match)
        return resolved if isinstance(resolved, Refused) else PendingCommand(resolved, match, self._source_of(match))

    def _ask_or_fire(self, command: PendingCommand, latest: ResolvedUtterance) -> Match | None:
        """`latest` is the utterance that was just heard: the command itself, or the answer to a question about it."""
        question = command.match.question(command.said.text)
        if not question:
            return self._fire(command, latest)
        self._ask("slot" if command.match.missing_slot else "confirm", question, (command,), latest)
        return None

    def _fire(self, command: PendingCommand, latest: ResolvedUtterance) -> Match:
        said, match, _ = command
        event = Command(
            session=self._outbox.session,
            utterance=latest.utterance,
            vocabulary=match.vocabulary,
            intent=match.intent,
            slots=command.slots,
            text=said.text,
            confidence=round(said.confidence, 3),
            start_us=latest.start_us,
            end_us=latest.end_us,
            direction=said.direction,
            target=said.target,
            pointers=said.pointers,
        )
        self._outbox.events.add(event)
        self._references.note_acted_on(said)
        said = replace(said, utterance=latest.utterance)
        if match.role == "server" and match.intent in self._responders.handled:
            self._call_handler(event, said, match)
        else:
            self._reply_to_command(said, match, None)
        return match

    # Questions.

    def _ask(
        self,
        kind: QuestionKind,
        text: str,
        commands: tuple[PendingCommand, ...],
        latest: ResolvedUtterance,
        spelled: Collection[str] = (),
    ) -> None:
        anchors = frozenset(anchor for each in commands for anchor in self._references.anchors(each.said))
        self._outbox.observer.on_diverted(latest.utterance, "question")
        self.questions.ask(kind, text, commands, anchors, latest.utterance)
        codes = [*spelled, *(code for each in commands for code in each.match.code_values)]
        self._outbox.replies.say(text, utterance=latest.utterance, anchors=anchors, codes=codes)

    def _ask_which(
        self, said: ResolvedUtterance, refusal: Refused, rivals: Sequence[tuple[ResolvedUtterance, Match]]
    ) -> bool:
        """Ask "did you mean", unless one of the two commands could not fire. Return whether it was asked."""
        resolved = [self._resolve(*rival) for rival in rivals]
        commands = tuple(each for each in resolved if isinstance(each, PendingCommand))
        if len(commands) < len(resolved):
            return False
        self._reject(said, refusal, is_answered=True)
        text = self._phrases.did_you_mean.format(*(each.text.strip(" .!?") for each in refusal.rivals))
        first, second = (set(re.findall(r"\w+", each.text)) for each in refusal.rivals)
        self._ask("choice", text, commands, said, spelled=first ^ second if refusal.rivals[1].is_homophone else ())
        return True

    def _take_answer(self, said: ResolvedUtterance, answer: Match) -> Match | None:
        question = self.questions.open
        asked_slot = self.questions.asked_slot
        gives_slot = answer.role == "answer" and asked_slot and asked_slot.slot in answer.slots
        if not question or not (gives_slot or answer.intent in self.questions.answer_phrases):
            self._reject(said, Refused(said.text, "no_match", "no question is open"))
            return None
        asked, match, source = question.commands[1 if answer.intent == "second" and not gives_slot else 0]
        if gives_slot:
            resolved = self._references.resolve_names(said, answer)
            if isinstance(resolved, Refused):
                self._reject(said, resolved)
                return None
            asked = replace(asked, text=f"{asked.text.rstrip('.!?')}, {said.text}", named=asked.named | resolved.named)
            match = match.with_answer(answer)
        elif answer.intent in ("no", "cancel"):
            self.questions.close("cancelled")
            self._cancelled_in = said.utterance
            self._outbox.observer.on_diverted(said.utterance, "answer")
            self._outbox.replies.say(self._phrases.cancelled, utterance=said.utterance)
            return None
        self.questions.close("answered")
        confidence = said.confidence if question.kind == "choice" else min(asked.confidence, said.confidence)
        command = PendingCommand(replace(asked, confidence=confidence), match, source)
        return self._fire(command, said) if question.kind == "confirm" else self._ask_or_fire(command, said)

    # Handlers and replies.

    def _call_handler(self, call: Command | Unmatched, said: ResolvedUtterance, cause: Match | Refused) -> None:
        ticket = self._outbox.calls.start(call)
        self._handler_calls[ticket] = _HandlerCall(said, self._references.anchors(said), cause)

    def _reply_to_command(self, said: ResolvedUtterance, match: Match, outcome: HandlerOutcome) -> None:
        """Where a handler gave no reply, or there is no handler, the vocabulary's is spoken."""
        if not isinstance(outcome, Reply | Error):
            outcome = Reply(outcome if isinstance(outcome, str) else match.reply, position=match.action.reply_position)
        self._reply(said, outcome, match.code_values)

    def _reply(self, said: ResolvedUtterance, reply: Reply | Error, codes: Collection[str] = ()) -> None:
        self._outbox.observer.on_answered(said.utterance, speaks=isinstance(reply, Reply) and bool(reply.text))
        if isinstance(reply, Error):
            self._outbox.events.add(reply)
        elif reply.text:
            position = None if reply.position is None else as_position(reply.position)
            anchors = self._references.anchors(said)
            self._outbox.replies.say(
                reply.text, utterance=said.utterance, position=position, anchors=anchors, codes=codes
            )

    def _take_unmatched_result(
        self, said: ResolvedUtterance, refusal: Refused, outcome: HandlerOutcome
    ) -> Match | None:
        if isinstance(outcome, Intent):
            if command := self._as_command(said, outcome):
                return self.understand(*command)
            message = f"the handler of unmatched speech gave the unknown intent {outcome.name!r}"
            outcome = Error("handler_failed", message)
        if outcome is None:
            self._chat_or_reject(said, refusal)
        else:
            self._reject(said, refusal, is_answered=not isinstance(outcome, Error))
            self._reply(said, Reply(outcome) if isinstance(outcome, str) else outcome)
        return None

    def _as_command(self, said: ResolvedUtterance, intent: Intent) -> tuple[ResolvedUtterance, Match] | None:
        """A handler's intent, as if it had been spoken. None if the server's vocabulary has no such intent."""
        main = self._vocabularies.main
        block = next((each for each in main.definition.blocks if each.intent == intent.name), None)
        if not block:
            return None
        slots = dict(intent.slots)
        named: dict[str, Id] = {}
        for slot in main.scene_slots(intent.name):
            if isinstance(id := slots.get(slot), str | int):
                named[slot] = id
                item = self._references.scene.items.get(id)
                slots[slot] = item.name if item and item.name else id
        return replace(said, named=named), Match(block.action, slots, main.id, language=main.language)

    def _chat_or_reject(self, said: ResolvedUtterance, refusal: Refused) -> None:
        if refusal.out_of_range:
            reply = refusal.out_of_range.reply if refusal.addressed_words else ""
            self._reject(said, refusal, is_answered=bool(reply))
            if reply:
                self._reply(said, Reply(reply))
            return
        # A chat model would respond to a command or an answer that was nearly heard as if it had obeyed.
        is_open_question = bool(refusal.addressed_words) and refusal.reason == "no_match" and not self.questions.open
        chats = self._responders.chats and is_open_question
        self._reject(said, refusal, is_answered=chats)
        if chats:
            self.chat.ask(replace(said, text=refusal.addressed_words))

    def _reject(self, said: ResolvedUtterance, refusal: Refused, *, is_answered: bool = False) -> None:
        rejected = Rejected(
            utterance=said.utterance,
            text=refusal.heard,
            reason=refusal.reason,
            detail=refusal.detail,
            answered=is_answered,
            retry_after_ms=refusal.retry_after_ms,
            slot=refusal.out_of_range.slot if refusal.out_of_range else None,
        )
        self._outbox.events.add(rejected)
