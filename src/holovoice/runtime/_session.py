"""One wearer's conversation. It has no I/O and no clock: its driver brings audio, results and ticks."""

from collections.abc import Container
from dataclasses import dataclass, field

import numpy as np
from msgspec.structs import replace

from holovoice._arrays import Floats, samples_in
from holovoice._position import as_position
from holovoice.audio._continuity import Continuity
from holovoice.audio._front_end import FrontEnd
from holovoice.audio._meter import Meter
from holovoice.commands._vocabulary import Match, Vocabulary
from holovoice.runtime._attention import Listen
from holovoice.runtime._desk import Desk
from holovoice.runtime._events import Command, Error, Event, LeftOut, Level, Rejected, Speech, State
from holovoice.runtime._excerpts import CONTEXT, Excerpts
from holovoice.runtime._handlers import Outcome, Reply
from holovoice.runtime._hearing import Hearing
from holovoice.runtime._jobs import Manner
from holovoice.runtime._journal import Heard, Journal, Typed
from holovoice.runtime._observer import Observer
from holovoice.runtime._own_voice import OwnVoice
from holovoice.runtime._replies import Replies
from holovoice.runtime._steps import Accepted, Began, Changed, Ended, Interjected, Likely, Refused, Step, Tried
from holovoice.runtime._turns import LONGEST_TURN, Turns
from holovoice.tts._cache import SpeechCache

# A driver feeds at most a second at once, and not while the session `is_behind`, so the ring never loses speech.
MAX_BACKLOG = samples_in(1000)
LONGEST_FILL_S = 1.0
HISTORY = LONGEST_TURN + CONTEXT + MAX_BACKLOG + samples_in(2400)
HARMLESS_LOSS_S = 0.04  # shorter than a speech sound


@dataclass(frozen=True)
class Shared:
    """What all the sessions of one server have in common. A client may bring its own `hearing`."""

    vocabulary: Vocabulary
    reply_rate: int = 0
    handled: Container[str] = ()  # intents whose reply waits for a handler
    speech: SpeechCache = field(default_factory=SpeechCache)
    manner: Manner = field(default_factory=Manner)
    hearing: Hearing = field(default_factory=Hearing)


class Session:
    def __init__(
        self,
        name: str,
        shared: Shared,
        rate: int,
        channels: int,
        observer: Observer | None = None,
        journal: Journal | None = None,
    ) -> None:
        (hearing := shared.hearing).check(channels)
        self.name, self.rate, self.listening = name, rate, hearing.listening
        self._observer, self._journal = observer or Observer(), journal or Journal()
        self.desk = Desk()
        self.lost_samples = 0
        self._shared, self._channels = shared, channels
        self._vocabulary = shared.vocabulary.with_wake_word(self.listening.wake_word)
        self._events: list[Event] = []
        mouth = hearing.profile.gains() if hearing.profile else None
        self._front_end = FrontEnd(rate, channels, HISTORY, mouth)
        self._continuity, self._meter = Continuity(rate), Meter(rate)
        excerpts = Excerpts(self._front_end.ring, hearing.mics, mouth)
        self._turns = Turns(excerpts, self.desk, self._on_step, shared.manner, self.listening)
        self.own_voice = OwnVoice(self._front_end, shared.reply_rate * hearing.cancels_echo, self._journal)
        self.replies = Replies(self.desk, shared.speech, shared.reply_rate, self.emit, self._observer)
        self._utterances = self._spoken = 0

    @property
    def is_behind(self) -> bool:
        return self._turns.backlog >= MAX_BACKLOG

    @property
    def is_listening_idly(self) -> bool:
        return self._turns.is_idle

    @property
    def needs_ticks(self) -> bool:
        return self.has_events or not (self._turns.is_idle and self.replies.is_idle)

    @property
    def has_events(self) -> bool:
        return bool(self._events)

    @property
    def has_answer(self) -> bool:
        return self.replies.can_begin or any(isinstance(event, Command) for event in self._events)

    @property
    def state(self) -> State:
        return _state(self._turns.state)

    @property
    def awaited_job(self) -> int | None:
        return self._turns.awaited_job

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
        self._observer.wrote()
        hops = self._front_end.analyse()
        self._observer.analysed()
        self._turns.read(hops)

    def listen(self, change: Listen) -> None:
        """It takes effect after the audio so far."""
        listening = change.applied_to(self.listening)
        if listening.wake_word != self.listening.wake_word:
            self._vocabulary = self._shared.vocabulary.with_wake_word(listening.wake_word)
        self.listening = listening
        self.own_voice.catch_up()
        self._journal.note(change)
        self._front_end.drain()
        self._turns.read(self._front_end.analyse())
        self._turns.choose(listening)

    def read(self, text: str) -> None:
        """Take text as if it had been spoken. It needs no wake word or button."""
        self._utterances += 1
        self._observer.began(self._utterances, typed=True)
        self._journal.note(Typed(text))
        self._front_end.flush()
        ring = self._front_end.ring
        if not (match := self._vocabulary.match(text)):
            self._reject(self._utterances, Refused(text, "no_match", "it is not in the vocabulary"))
            return
        if match.intent:
            self._fire(self._utterances, text, match, 1.0, ring.written, ring.written)
        else:
            self.emit(Speech(self._utterances, active=False))
        self._turns.wake()

    def answer(self, command: Command, reply: Outcome) -> None:
        """Give a handler's reply or its failure, or with None, the vocabulary's reply."""
        if not isinstance(reply, Reply | Error) and (match := self._vocabulary.match(command.text)):
            reply = Reply(match.reply if reply is None else reply, position=match.reply_position)
        reply = Reply(reply) if isinstance(reply, str) else reply
        self._observer.answered(command.utterance, speaks=isinstance(reply, Reply) and bool(reply.text))
        if isinstance(reply, Error):
            self.emit(reply)
        elif reply and reply.text:
            position = None if reply.position is None else as_position(reply.position)
            self.replies.say(reply.text, utterance=command.utterance, position=position)

    def emit(self, event: Event) -> None:
        self._events.append(event)

    def tick(self, frame: int, now_s: float) -> list[Event]:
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
        self._turns.read(hops)

    def _on_step(self, step: Step) -> None:
        time_us = self._front_end.ring.time_us
        match step:
            case Began():
                self._spoken = self._utterances = self._utterances + 1
                self._observer.began(self._spoken)
                self.emit(Speech(self._spoken, active=True))
            case Tried(job, at):
                self._observer.tried(self._spoken, job, time_us(at))
            case Likely(best):
                self.replies.expect(best.match.reply, self._spoken)
            case Interjected():
                self._give_way()
            case Changed():
                self.emit(_state(step))
            case Ended(outcome, job, start, end, at):
                self._observer.decided(self._spoken, job, time_us(start), time_us(end), time_us(at))
                self.emit(Speech(self._spoken, active=False))
                if isinstance(outcome, Accepted):
                    self._give_way()
                    if (best := outcome.candidate).match.intent:
                        self._fire(self._spoken, best.text, best.match, best.confidence, start, end, outcome.direction)
                elif isinstance(outcome, Refused):
                    self._reject(self._spoken, outcome)

    def _give_way(self) -> None:
        if self._shared.hearing.barge_in and self.replies.is_sounding:
            self.replies.hush()

    def _fire(
        self,
        utterance: int,
        text: str,
        match: Match,
        confidence: float,
        start: int,
        end: int,
        direction: dict[str, float] | None = None,
    ) -> None:
        command = Command(
            session=self.name,
            utterance=utterance,
            vocabulary=self._shared.vocabulary.id,
            intent=match.intent,
            slots=match.slots,
            text=text,
            confidence=round(confidence, 3),
            start_us=self._front_end.ring.time_us(start),
            end_us=self._front_end.ring.time_us(end),
            direction=direction,
        )
        self.emit(command)
        if match.intent not in self._shared.handled:
            self.answer(command, Reply(match.reply, position=match.reply_position))

    def _reject(self, utterance: int, refusal: Refused) -> None:
        self.emit(Rejected(utterance=utterance, text=refusal.heard, reason=refusal.reason, detail=refusal.detail))


def _state(change: Changed) -> State:
    chosen = change.listening
    return State(
        mode=chosen.mode,
        wake_word=chosen.wake_word,
        muted=chosen.muted,
        listening=chosen.takes_speech and change.is_awake,
        left_out=tuple(LeftOut(channel, fault) for channel, fault in enumerate(change.faults) if fault),
    )
