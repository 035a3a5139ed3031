"""One wearer's conversation. It has no I/O and no clock: its driver brings audio, results and ticks."""

from collections.abc import Container
from dataclasses import dataclass, field

import numpy as np
from msgspec.structs import replace

from holovoice._arrays import Floats, samples_in
from holovoice.audio._continuity import Continuity
from holovoice.audio._front_end import FrontEnd
from holovoice.commands._vocabulary import Match, Vocabulary
from holovoice.runtime._desk import Desk
from holovoice.runtime._events import Command, Error, Event, Rejected, Speech
from holovoice.runtime._jobs import Manner
from holovoice.runtime._observer import Observer
from holovoice.runtime._replies import Replies
from holovoice.runtime._turns import LONGEST_TURN, Accepted, Began, Ended, Likely, Refused, Step, Tried, Turns
from holovoice.tts._cache import SpeechCache

# A driver feeds at most a second at once, and not while the session `is_behind`, so the ring never loses speech.
MAX_BACKLOG = samples_in(1000)
LONGEST_FILL_S = 1.0
HISTORY = LONGEST_TURN + MAX_BACKLOG + samples_in(2100)
HARMLESS_LOSS_S = 0.04  # shorter than a speech sound


@dataclass(frozen=True)
class Shared:
    """What all the sessions of one server have in common."""

    vocabulary: Vocabulary
    reply_rate: int = 0
    handled: Container[str] = ()  # intents whose reply waits for a handler
    speech: SpeechCache = field(default_factory=SpeechCache)
    manner: Manner = field(default_factory=Manner)


class Session:
    def __init__(self, name: str, shared: Shared, rate: int, channels: int, observer: Observer | None = None) -> None:
        self.name, self.rate = name, rate
        self._observer = observer or Observer()
        self.desk = Desk()
        self.lost_samples = 0
        self._shared, self._channels = shared, channels
        self._events: list[Event] = []
        self._front_end = FrontEnd(rate, channels, HISTORY)
        self._continuity = Continuity(rate)
        self._turns = Turns(self._front_end.ring, self.desk, self._on_step, shared.manner)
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
        return bool(self._events) or not (self._turns.is_idle and self.replies.is_idle)

    @property
    def has_answer(self) -> bool:
        return self.replies.can_begin or any(isinstance(event, Command) for event in self._events)

    @property
    def awaited_job(self) -> int | None:
        return self._turns.awaited_job

    def hear(self, samples: Floats, index: int, time_us: int) -> None:
        """Take (samples, channels), whose first has this index in the stream and was captured at this time."""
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

    def read(self, text: str) -> None:
        """Take text as if it had been spoken."""
        self._utterances += 1
        self._observer.began(self._utterances, typed=True)
        self._front_end.flush()
        ring = self._front_end.ring
        if match := self._shared.vocabulary.match(text):
            self._fire(self._utterances, text, match, 1.0, ring.written, ring.written)
        else:
            self._reject(self._utterances, Refused(text, "no_match", "it is not in the vocabulary"))

    def answer(self, command: Command, reply: str | Error | None) -> None:
        """Give a handler's reply or its failure, or with None, the vocabulary's reply."""
        if reply is None and (match := self._shared.vocabulary.match(command.text)):
            reply = match.reply
        self._observer.answered(command.utterance, speaks=isinstance(reply, str) and bool(reply))
        if isinstance(reply, Error):
            self.emit(reply)
        elif reply:
            self.replies.say(reply, utterance=command.utterance)

    def emit(self, event: Event) -> None:
        self._events.append(event)

    def tick(self, frame: int, now_s: float) -> list[Event]:
        self.replies.tick(now_s)
        events, self._events = self._events, []
        return [replace(event, frame=frame) for event in events]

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
            case Ended(outcome, job, start, end, at):
                self._observer.decided(self._spoken, job, time_us(start), time_us(end), time_us(at))
                self.emit(Speech(self._spoken, active=False))
                if isinstance(outcome, Accepted):
                    best = outcome.candidate
                    self._fire(self._spoken, best.text, best.match, best.confidence, start, end)
                elif isinstance(outcome, Refused):
                    self._reject(self._spoken, outcome)

    def _fire(self, utterance: int, text: str, match: Match, confidence: float, start: int, end: int) -> None:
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
        )
        self.emit(command)
        if match.intent not in self._shared.handled:
            self.answer(command, match.reply)

    def _reject(self, utterance: int, refusal: Refused) -> None:
        self.emit(Rejected(utterance=utterance, text=refusal.heard, reason=refusal.reason, detail=refusal.detail))
