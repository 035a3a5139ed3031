"""The half of a session that deals in words: what can be said just now, and who gets what was."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import msgspec

from holovoice._errors import HoloVoiceError
from holovoice.asr._recognition import Recognition
from holovoice.audio._front_end import Hop
from holovoice.commands._match import Match
from holovoice.commands._pointing import PointingWord, pointing_words
from holovoice.commands._selection import GrammarSelection
from holovoice.commands._vocabulary import Vocabulary
from holovoice.commands.grammar._wake_word import after_wake_word
from holovoice.runtime.inference._requests import ListExamples, Prepare, Read, Release
from holovoice.runtime.messages._events import AnchorGone, Error, Event, Speech
from holovoice.runtime.messages._listening import ListeningOptions
from holovoice.runtime.messages._observer import SessionObserver
from holovoice.runtime.messages._requests import Anchor, ChangeScene, Dictate, Id
from holovoice.runtime.session._vocabularies import SessionVocabularies
from holovoice.runtime.session.dialogue._manager import DialogueManager, Parts, Responders
from holovoice.runtime.session.dialogue._questions import QuestionTracker
from holovoice.runtime.session.dictation._dictation import Dictation
from holovoice.runtime.session.queues._inputs import InputQueue
from holovoice.runtime.session.queues._jobs import JobKind, JobQueue
from holovoice.runtime.session.queues._replies import ReplyQueue
from holovoice.runtime.session.scene._references import ReferenceResolver, ResolvedUtterance
from holovoice.runtime.session.scene._scene import SceneTooLarge
from holovoice.runtime.session.turns._endpointer import Endpointer
from holovoice.runtime.session.turns._excerpts import ExcerptReader
from holovoice.runtime.session.turns._steps import Accepted, Ended, Refused
from holovoice.sync.scheduler._job import JobOutput

_NOT_DICTATED = ("bystander", "audio_lost")  # any other refusal is of words that dictation delivers


class UtteranceRouter:
    turns: Endpointer

    def __init__(
        self,
        name: str,
        vocabulary: Vocabulary,
        responders: Responders,
        excerpts: ExcerptReader,
        desk: JobQueue,
        line: InputQueue,
        replies: ReplyQueue,
        observer: SessionObserver,
        emit: Callable[[Event], None],
    ) -> None:
        self._name, self._ring, self._desk, self._line = name, excerpts.ring, desk, line
        self._replies, self._observer, self._emit = replies, observer, emit
        self.references = ReferenceResolver(excerpts.ring.time_us)
        self.vocabularies = SessionVocabularies(name, vocabulary, line, emit, self._on_vocabulary)
        self.dictation = Dictation(excerpts, desk, line, emit, vocabulary.language)
        self._dialogue = QuestionTracker(emit, replies, self._on_change)
        parts = self.vocabularies, self.references, self._dialogue, replies, observer, emit
        self.conversation = DialogueManager(Parts(name, *parts, lambda: self.turns.now, self._on_fired), responders)
        self._preparation = self._dictated = 0  # a job, and the utterance in which dictation was stopped

    @property
    def deadline_s(self) -> float | None:
        deadlines_s = (*self.references.scene.deadlines_s.values(), self._dialogue.deadline_s)
        return min((each for each in deadlines_s if each is not None), default=None)

    def selection(self, voice: range | None, references: ReferenceResolver | None = None) -> GrammarSelection:
        is_dictating = self.dictation.wanted and not self.dictation.is_note
        return replace(
            self.vocabularies.selection((references or self.references).looked_at(voice)),
            names=self.references.scene.names,
            wake_word=self.turns.state.listening.wake_word,
            includes_server_vocabulary=self.turns.state.listening.server_vocabulary,
            builtins=(*self._dialogue.builtins, "stop_dictation") if is_dictating else self._dialogue.builtins,
            asking=self._dialogue.asking,
        )

    def take(self, hop: Hop) -> None:
        self.turns.takes_commands = not self.dictation.is_note
        self.turns.is_beside_dictation = bool(self.dictation.wanted)
        if not self.turns.is_open:
            self._dialogue.lapse(hop.end)
        self.turns.take(hop)
        if self.dictation.wanted:
            self._line.next(partial(self._dictate_from, hop))

    def conclude(self, utterance: int, ended: Ended) -> None:
        voice, outcome = range(ended.voice_start, ended.voice_end), ended.outcome
        said = ResolvedUtterance(utterance, "", self._ring.time_us(voice.start), self._ring.time_us(voice.stop))
        is_dictated = self.dictation.wanted or utterance == self._dictated
        if isinstance(outcome, Accepted):
            best = outcome.candidate
            words = [each._replace(at=_moved(each.at, ended.start)) for each in best.pointing]
            said = replace(said, text=best.text, confidence=best.confidence, direction=outcome.direction)
            obey = partial(self._obey, self.references.point(said, voice, words), best.match)
            self.dictation.leave_out(range(ended.start, ended.at), (lambda: None) if best.match.is_urgent else obey)
            if best.match.is_urgent:
                obey()
        elif is_dictated and not (isinstance(outcome, Refused) and outcome.reason in _NOT_DICTATED):
            self._observer.on_diverted(utterance, "dictation")
        elif isinstance(outcome, Refused):
            self.conversation.refuse(self.references.point(replace(said, text=outcome.heard), voice), outcome)

    def read(
        self, text: str, references: ReferenceResolver, number: Callable[[], int], then: Callable[[], None]
    ) -> None:
        def receive(output: JobOutput) -> None:
            now_us = self._ring.time_us(self._ring.written)
            said, found = ResolvedUtterance(number(), text, now_us, now_us), output.value or Recognition("")
            if match := found.typed:
                words: list[PointingWord] = pointing_words(text, match)
                if not match.intent or match.role == "builtin" or match.question(text):
                    self._emit(Speech(said.utterance, active=False))
                self.conversation.chat.stop()
                self._obey(references.point(said, None, words), match)
                self.turns.wake()
            elif output.error:
                self.conversation.refuse(said, Refused(text, "failed", str(output.error)))
            else:
                word, language = self.turns.state.listening.wake_word, self.vocabularies.main.language
                rest = (word and after_wake_word(text, word, language)) or text.strip()
                refusal = Refused(text, "no_match", "it is not in the vocabulary", rest)
                self.conversation.refuse(references.point(said, None), refusal)
            then()

        self._line.ask(Read(self._name, self.selection(None, references), text), receive)

    def list_examples(self, utterance: int | None = None) -> None:
        request = ListExamples(self._name, self.selection(None))
        self._line.ask(request, lambda output: self.conversation.help(output.value or [], utterance), JobKind.REPLY)

    def listen(self, listening: ListeningOptions) -> None:
        if listening.server_vocabulary != self.turns.state.listening.server_vocabulary:
            self._line.next(self._on_change)
        self.turns.choose(listening)

    def dictate(self, wanted: Dictate) -> None:
        if wanted.active:
            self.dictation.start(wanted, self.turns.now)
        elif self.dictation.wanted:
            self._dictated = self.dictation.spoken
            if self.dictation.is_note:
                self.turns.abandon()
            self.dictation.stop(self.turns.now)
        self._line.next(self._on_change)

    def change_scene(self, change: ChangeScene, now_s: float) -> None:
        """At once, and not in line: what is lost must not be acted on by a result that is still to come."""
        scene = self.references.scene
        before = scene.names
        leaving = {*change.remove, *(each.id for each in change.anchors if not each.tracked)}
        leaving -= {each.id for each in change.anchors if each.tracked}
        # What the same message says of a leaving anchor's objects comes too late, unless it moves them.
        objects = tuple(
            each
            for each in change.objects
            if (scene.anchor_of(each.id) if each.anchor is None else each.anchor) not in leaving
        )
        for id in change.remove:
            self._remove(id, "removed")
        for anchor in change.anchors:
            if not anchor.tracked:
                self._remove(anchor.id, "lost")
        try:
            scene.update(msgspec.structs.replace(change, objects=objects), now_s)
        except HoloVoiceError as error:
            self._emit(Error("too_large" if isinstance(error, SceneTooLarge) else "bad_scene", str(error)))
        if scene.names is not before:
            self._line.add([self._on_change])

    def expire(self, now_s: float) -> None:
        for id in [id for id, deadline_s in self.references.scene.deadlines_s.items() if deadline_s <= now_s]:
            self._remove(id, "expired")
        self._dialogue.lapse_unheard(self.turns.now, now_s)

    def close(self) -> None:
        self.conversation.chat.stop()
        self._desk.cancel_all()
        self._desk.submit(Release(self._name), JobKind.RECOGNITION, lambda _: None)

    def _dictate_from(self, hop: Hop) -> None:
        self.dictation.take(hop, is_speech=self.turns.hears_wearer, is_turn_open=self.turns.is_open)

    def _obey(self, said: ResolvedUtterance, match: Match) -> None:
        if match.role == "builtin" and match.intent == "help":
            self._observer.on_diverted(said.utterance, "help")
            self.list_examples(said.utterance)
        elif match.role == "builtin" and match.intent == "stop_dictation":
            self.dictation.stop(self.turns.now)
        elif match.intent:
            self.conversation.understand(said, match)

    def _on_fired(self, match: Match) -> None:
        if (kind := match.action.dictation) == "stop":
            self._line.next(partial(self.dictation.stop, self.turns.now))  # after the text that came before it
        elif kind:
            wanted = Dictate(mode="note" if kind == "note" else "continuous")
            self.dictation.start(wanted, self.turns.now, after_command=True)
            self._line.next(self._on_change)

    def _remove(self, id: Id, reason: str) -> None:
        is_anchor = isinstance(self.references.scene.things.get(id), Anchor)
        gone = self.references.scene.remove(id)
        self.conversation.check_question()
        if is_anchor:
            self.references.aims.forget(set(gone))
            self.conversation.forget(id)
            self._emit(AnchorGone(id, reason))
            self._on_change()

    def _on_vocabulary(self, likely_replies: list[str]) -> None:
        self.conversation.check_question()
        self._replies.prepare(likely_replies)
        self._on_change()

    def _on_change(self) -> None:
        """What can be said is not what it was."""
        self.turns.reconsider()
        self._desk.cancel(self._preparation)
        request = Prepare(self._name, self.selection(None), self.vocabularies.names)
        self._preparation = self._desk.submit(request, JobKind.PRIMING, lambda _: None)


def _moved(samples: range, by: int) -> range:
    return range(samples.start + by, samples.stop + by)
