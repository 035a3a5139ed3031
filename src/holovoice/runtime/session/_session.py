"""One wearer's conversation. It has no I/O and no clock: its driver brings audio, results and ticks."""

from collections.abc import Callable
from functools import partial

import numpy as np
from msgspec.structs import replace

from holovoice._arrays import Floats, samples_in
from holovoice._position import Position
from holovoice.audio._front_end import HOP, FrontEnd, Hop
from holovoice.audio.dsp._gap_detector import GapDetector
from holovoice.audio.dsp._level_meter import LevelMeter
from holovoice.commands._active_grammar import check_wake_word_against
from holovoice.commands._vocabulary import Vocabulary
from holovoice.runtime.messages._events import (
    AnchorGone,
    Command,
    Event,
    LeftOut,
    Level,
    Speech,
    State,
    VocabularyReady,
)
from holovoice.runtime.messages._listening import Listen
from holovoice.runtime.messages._observer import SessionObserver
from holovoice.runtime.messages._overload import OverloadStep as LoadStep
from holovoice.runtime.messages._overload import Shedding
from holovoice.runtime.messages._requests import Aimed, AskHelp, ChangeScene, ChangeVocabulary, Dictate, Id
from holovoice.runtime.recording._format import Heard, Reloaded, SessionRecorder, Typed
from holovoice.runtime.session._config import SessionConfig
from holovoice.runtime.session._echo_reference import EchoReference
from holovoice.runtime.session._router import UtteranceRouter
from holovoice.runtime.session.queues._inputs import InputQueue
from holovoice.runtime.session.queues._jobs import JobQueue
from holovoice.runtime.session.queues._replies import ReplyQueue
from holovoice.runtime.session.turns._conditions import Restraint
from holovoice.runtime.session.turns._endpointer import LONGEST_TURN, Context, Endpointer
from holovoice.runtime.session.turns._excerpts import CONTEXT, ExcerptReader
from holovoice.runtime.session.turns._steps import Accepted, Began, Changed, Ended, Interjected, Likely, Step, Tried

# A driver feeds at most a second at once, and not while the session `is_behind`, so the ring never loses speech.
MAX_BACKLOG = samples_in(1000)
LONGEST_FILL_S = 1.0
HISTORY = LONGEST_TURN + CONTEXT + MAX_BACKLOG + samples_in(2400)
HARMLESS_LOSS_S = 0.04  # shorter than a speech sound

_UNHELD = (Command, VocabularyReady, AnchorGone)  # these do not wait for a tick


class Session:
    def __init__(
        self,
        name: str,
        shared: SessionConfig,
        rate: int,
        channels: int,
        observer: SessionObserver | None = None,
        journal: SessionRecorder | None = None,
    ) -> None:
        (audio_setup := shared.audio_setup).check(channels)
        self.name, self.rate, self.listening = name, rate, audio_setup.listening
        self._observer, self._journal = observer or SessionObserver(), journal or SessionRecorder()
        self.desk = JobQueue(name)
        self.lost_samples = 0
        self._shared, self._channels = shared, channels
        self._events: list[Event] = []
        mouth = audio_setup.profile.gains() if audio_setup.profile else None
        self._front_end = FrontEnd(rate, channels, HISTORY, mouth)
        self._continuity, self._meter = GapDetector(rate), LevelMeter(rate)
        excerpts = ExcerptReader(self._front_end.ring, audio_setup.mics, mouth)
        self.own_voice = EchoReference(self._front_end, shared.reply_rate * audio_setup.cancels_echo, self._journal)
        self.replies = ReplyQueue(self.desk, shared.speech, shared.reply_rate, self.emit, self._observer)
        self._line = InputQueue(self.desk, self._take, lambda: self._turns.tell())
        parts = excerpts, self.desk, self._line
        words = self._words = UtteranceRouter(
            name, shared.vocabulary, shared.responders, *parts, self.replies, self._observer, self.emit
        )
        self.restraint = Restraint(excerpts.ring.time_us, lambda: words.vocabularies.has_urgent)
        context = Context(
            name, shared.vocabulary.language, words.selection, lambda: bool(words.references.aims), self.restraint
        )
        self._turns = words.turns = Endpointer(context, *parts, self._on_step, shared.endpointing, self.listening)
        self.calls = words.conversation.calls
        self._utterances = self._spoken = self._unread_texts = 0

    @property
    def is_behind(self) -> bool:
        return len(self._line) * HOP >= MAX_BACKLOG

    @property
    def is_listening_idly(self) -> bool:
        return not (self._turns.is_open or self._line or self.awaited_job) and self._words.dictation.is_idle

    @property
    def needs_ticks(self) -> bool:
        return self.has_events or bool(self.calls) or not (self.is_listening_idly and self.replies.is_idle)

    @property
    def is_answering(self) -> bool:
        return self.needs_ticks or self._words.conversation.awaits_handler

    @property
    def has_events(self) -> bool:
        return bool(self._events)

    @property
    def has_answer(self) -> bool:
        return self.replies.can_begin or any(isinstance(event, _UNHELD) for event in self._events)

    @property
    def state(self) -> State:
        return _state(self._turns.state)

    @property
    def awaited_job(self) -> int | None:
        return self._line.awaited_job

    @property
    def deadline_s(self) -> float | None:
        """When the next anchor or question expires, on the clock of the ticks."""
        return self._words.deadline_s

    def hear(self, samples: Floats, index: int, time_us: int) -> None:
        """Take (samples, channels), whose first has this index in the stream and was captured at this time."""
        if self.listening.muted:
            samples = np.zeros_like(samples)
        self.own_voice.catch_up()
        self._journal.note(Heard(index, time_us, len(samples)), samples)
        if self.listening.levels and (peak_db := self._meter.add(samples)) is not None:
            self.emit(Level(peak_db))
        shift = self._continuity.place(index, time_us, len(samples))
        if shift > 0:
            self._fill(shift, time_us)
        elif shift < 0:
            samples, time_us = samples[-shift:], time_us - round(shift * 1e6 / self.rate)
        self._front_end.write(samples, time_us)
        self._observer.on_audio_written()
        hops = self._front_end.analyse()
        self._observer.on_audio_analysed()
        self._line.add(hops)

    def listen(self, change: Listen) -> None:
        """It takes effect after the audio so far."""
        listening = change.applied_to(self.listening)
        if listening.wake_word != self.listening.wake_word:
            check_wake_word_against(self._words.vocabularies.main, listening.wake_word)
        self.listening = listening
        self._after_audio(change, partial(self._words.listen, listening))

    def dictate(self, wanted: Dictate) -> None:
        self._after_audio(wanted, partial(self._words.dictate, wanted))

    def read(self, text: str) -> None:
        """Take text as if it had been spoken. It needs no wake word or button."""

        def number() -> int:
            self._utterances += 1
            self._observer.on_utterance_started(self._utterances, typed=True)
            return self._utterances

        def done() -> None:
            self._unread_texts -= 1

        self._unread_texts += 1
        self._journal.note(Typed(text))
        self._front_end.flush()
        self._line.add([partial(self._words.read, text, self._words.references.as_now(), number, done)])

    def say(self, text: str, id: Id | None, *, cuts_in: bool, position: Position | None, anchor: Id | None) -> None:
        def queue() -> None:
            if not self._words.references.scene.is_lost(anchor):
                anchors = frozenset(() if anchor is None else [anchor])
                self.replies.say(text, id=id, replace=cuts_in, position=position, anchors=anchors)

        self._after_texts(queue)

    def hush(self) -> None:
        self._after_texts(self._fall_silent)

    def aim(self, aimed: Aimed) -> None:
        if self._words.references.aims.add(aimed):
            self._journal.note(aimed)

    def change_vocabulary(self, change: ChangeVocabulary) -> None:
        self._journal.note(change)
        self._line.add([partial(self._words.vocabularies.change, change)])

    def reload(self, vocabulary: Vocabulary) -> None:
        self._journal.note(Reloaded(vocabulary.source.text))
        self._line.add([partial(self._words.vocabularies.reload, vocabulary)])

    def change_scene(self, change: ChangeScene, now_s: float) -> None:
        self._journal.note(change)
        self._words.change_scene(change, now_s)

    def expire(self, now_s: float) -> None:
        self._words.expire(now_s)

    def list_examples(self) -> None:
        self._journal.note(AskHelp())
        self._line.add([self._words.list_examples])

    def shed(self, shedding: Shedding) -> None:
        if shedding != self.restraint.shedding:
            self._journal.note(shedding)
            self.restraint.shedding = shedding
            self._words.dictation.gives_partials = shedding.step < LoadStep.NO_PARTIALS

    def wind_down(self) -> None:
        """Finish what is under way, and begin nothing."""
        self.restraint.is_winding_down = True
        self.dictate(Dictate(active=False))

    def close(self) -> None:
        self._words.close()

    def emit(self, event: Event) -> None:
        self._events.append(event)

    def tick(self, frame: int, now_s: float) -> list[Event]:
        self.expire(now_s)
        self.replies.tick(now_s)
        events, self._events = self._events, []
        events = [replace(event, frame=frame) for event in events]
        for event in events:
            self.own_voice.note(event)
            self._journal.note_sent(event)
        return events

    def _fill(self, missing: int, next_time_us: int) -> None:
        self.lost_samples += missing
        self._front_end.flush()
        ring, count = self._front_end.ring, min(missing, int(LONGEST_FILL_S * self.rate))
        start = ring.written
        silence = np.zeros((count, self._channels), np.float32)
        hops = self._front_end.feed(silence, next_time_us - round(count * 1e6 / self.rate))
        if missing > HARMLESS_LOSS_S * self.rate:
            self._turns.note_loss(range(start, ring.written))
        self._line.add(hops)

    def _on_step(self, step: Step) -> None:
        time_us = self._front_end.ring.time_us
        match step:
            case Began():
                self._spoken = self._utterances = self._utterances + 1
                self._observer.on_utterance_started(self._spoken)
                self._words.dictation.spoken = self._spoken
                self.emit(Speech(self._spoken, active=True))
            case Tried(job, at):
                self._observer.on_recognition_requested(self._spoken, job, time_us(at))
            case Likely(best):
                self.replies.expect(best.match.question(best.text) or best.match.reply, self._spoken)
            case Interjected():
                self._give_way()
            case Changed():
                self.emit(_state(step))
            case Ended(outcome, job, _, start, end, at):
                self._observer.on_decided(self._spoken, job, time_us(start), time_us(end), time_us(at))
                self.emit(Speech(self._spoken, active=False))
                if isinstance(outcome, Accepted):
                    self._give_way()
                self._words.conclude(self._spoken, step)

    def _take(self, hop: Hop) -> None:
        self._words.take(hop)

    def _after_audio(self, entry: Listen | Dictate, action: Callable[[], None]) -> None:
        self.own_voice.catch_up()
        self._journal.note(entry)
        self._front_end.drain()
        self._line.add([*self._front_end.analyse(), action])

    def _after_texts(self, action: Callable[[], None]) -> None:
        """A typed command's reply keeps its place before what the client asked for next."""
        if self._unread_texts:
            self._line.add([action])
        else:
            action()

    def _fall_silent(self) -> None:
        self._words.conversation.chat.stop()
        self.replies.hush()

    def _give_way(self) -> None:
        if self._shared.audio_setup.barge_in:
            self._words.conversation.chat.stop()
            if self.replies.is_sounding:
                self.replies.hush()


def _state(change: Changed) -> State:
    chosen = change.listening
    return State(
        mode=chosen.mode,
        wake_word=chosen.wake_word,
        muted=chosen.muted,
        listening=chosen.takes_speech and change.is_awake,
        left_out=tuple(LeftOut(channel, fault) for channel, fault in enumerate(change.faults) if fault),
    )
