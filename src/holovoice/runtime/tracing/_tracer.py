"""Follow one live session: stamp what it does, and record each utterance once nothing more is to come."""

from collections import deque
from collections.abc import Callable, Sequence
from itertools import count

from holovoice.runtime.messages._events import Command, Event, Rejected, ReplyAudio, ReplyEnd, ReplyStart, Speech
from holovoice.runtime.messages._observer import SessionObserver
from holovoice.runtime.messages._priority_class import DEFAULT_CLASS
from holovoice.runtime.tracing._engine_tracing import EngineTracing
from holovoice.sync.clock._client_clock import ClientClock
from holovoice.trace import _events as trace
from holovoice.trace._clock import utc_of
from holovoice.trace._format import UtteranceSummary
from holovoice.trace._stages import Stage
from holovoice.trace.critical_path._timeline import PacketTimes, TracedJob, TracedStep, Trigger
from holovoice.trace.critical_path._tracks import AUDIO_TRACK, HEADSET_TRACK, PREVIEW_TRACKS, TICK_TRACK, TrackLayout
from holovoice.trace.critical_path._utterance import DeliveryTimes, FrameGrid, TracedUtterance

# For the client's word that it applied a command or played a reply: from any, and from one that takes part.
REPORT_WAIT_US, PATIENT_WAIT_US = 2_000_000, 15_000_000
REPLY_WAIT_US = 120_000_000  # for a handler, and for the replies ahead
OLDEST_US = 60_000_000  # a client's time that is further back than this is a mistake
MAX_OPEN_TURNS = 256
MAX_MARKERS = 64  # between two utterances

_tracks = count(trace.SERVER_TRACK + 1)


class SessionTracer(SessionObserver):
    """Its driver brackets each call into the session with one of the `begin` methods and `end_step`."""

    def __init__(self, tracing: EngineTracing, session: str, label: str = "", *, is_remote: bool = True) -> None:
        self._tracing, self._timeline, self._now = tracing, tracing.timeline, tracing.clock
        self._session, self._label, self._pid = session, label, next(_tracks)
        self._clock = ClientClock() if is_remote else None
        self._drawing = TrackLayout(self._pid)
        self._turns: dict[int, TracedUtterance] = {}
        self._replies: dict[int, TracedUtterance] = {}
        self._step = TracedStep(self._now())
        self._offset = 0  # of the latest packet
        self._frame: tuple[int, int] | None = None  # the latest that the client reported
        self._marker, self._markers = "", deque[str](maxlen=MAX_MARKERS)
        self._inference_us = self._timeline.inference_us
        self._reported: set[Stage] = set()  # the kinds of report that this client sends
        self.load_step, self.priority_class = 0, DEFAULT_CLASS
        self.on_summary: Callable[[UtteranceSummary], None] | None = None
        tracing.tracers.add(self)
        for event in self._drawing.opening(f"{label} ({session})" if label else f"Session {session}"):
            tracing.record(event)
        self._point("session", "session", self._now(), session=session, label=label)

    @property
    def has_open_utterances(self) -> bool:
        return bool(self._turns)

    def packet(self, captured_us: int, arrived: int, round_trip_us: int = 0) -> PacketTimes:
        offset, floor = 0, 0
        if self._clock:
            self._clock.note_audio(captured_us, arrived, round_trip_us)
            offset, floor = self._clock.offset(arrived), self._clock.floor
        captured = _recent(captured_us + offset, arrived)
        self._offset = captured - captured_us
        return PacketTimes(captured, min(max(captured_us + floor, captured), arrived), arrived, self._offset)

    def begin_step(self, packet: PacketTimes | None = None, output_of: int = 0) -> None:
        self._step = TracedStep(self._now(), packet=packet, output_of=output_of)
        if output_of and (job := self._timeline.jobs.get(output_of)) and job.delivered is None:
            job.delivered = self._step.began

    def end_step(self) -> None:
        step = self._step
        step.ended = self._now()
        self._timeline.steps.append(step)
        if packet := step.packet:
            fields = {"network_us": packet.arrived - packet.captured, "ring_write_us": step.wrote - step.began}
            self._tracing.record(trace.span("audio", "audio", step.began, step.ended, self._pid, AUDIO_TRACK, fields))

    def begin_tick(self, due: int) -> None:
        now = self._now()
        self._step = TracedStep(now, due=min(due, now))

    def end_tick(self, events: Sequence[Event], grid: FrameGrid, budget_us: int | None) -> None:
        """`grid` has the frame that the tick is for, and when we expect it. An early tick has no budget."""
        tick = self._step
        for event in events:
            self._release(event, events, grid)
        self.end_step()
        if budget_us is None:
            return
        used, self._inference_us = self._timeline.inference_us - self._inference_us, self._timeline.inference_us
        fields = {"frame": grid.frame, "late_us": tick.began - (tick.due or 0), "budget_us": budget_us, "used_us": used}
        self._tracing.record(trace.span("tick", "frame", tick.began, tick.ended, self._pid, TICK_TRACK, fields))

    def sent(self, event: object) -> None:
        if (delivery := self._delivery(event)) and delivery.sent is None:
            delivery.sent = self._now()

    def settle(self, *, is_speaking: bool, is_closing: bool = False) -> None:
        for number, turn in list(self._turns.items()):
            turn.trace_back(self._timeline)
            if is_closing or len(self._turns) > MAX_OPEN_TURNS or self._is_complete(turn, is_speaking):
                del self._turns[number]
                self._replies = {reply: each for reply, each in self._replies.items() if each is not turn}
                for event in self._drawing.utterance(turn, summary := self._account(turn)):
                    self._tracing.record(event)
                if self.on_summary:
                    self.on_summary(summary)

    def preview(self) -> list[trace.TraceEvent]:
        """The answers that are still open, as far as they have come. A slow one is what a dump is taken for."""
        drawing, turns = TrackLayout(self._pid, PREVIEW_TRACKS), [t for t in self._turns.values() if t.outcome.path]
        return [event for turn in turns for event in drawing.utterance(turn, self._account(turn))]

    # What the client tells.

    def note_frame(self, frame: int, time_us: int) -> None:
        self._frame = frame, time_us

    def note_exchange(self, sent: int, client_received: int, client_sent: int, received: int) -> None:
        assert self._clock
        self._clock.note_exchange(sent, client_received, client_sent, received)
        if fit := self._clock.fit:
            fields = {"offset_us": round(fit.offset), "drift_ppm": round(-fit.drift * 1e6, 1)}
            self._point("clock", "audio", received, **fields, error_us=round(fit.error))

    def note_applied(self, utterance: int, received_us: int | None, time_us: int, frame: int | None) -> None:
        if turn := self._turns.get(utterance):
            turn.summary.applied_frame = frame
            self._report(turn.outcome, received_us, time_us)

    def note_playing(self, reply: int, received_us: int | None, time_us: int) -> None:
        if turn := self._replies.get(reply):
            self._report(turn.reply, received_us, time_us)

    def note_marker(self, text: str, time_us: int | None) -> None:
        self._marker = text
        self._markers.append(text)
        at = self._now() if time_us is None else self._ours(time_us)
        utc = utc_of(at, self._now())
        self._point("marker", "headset", at, text=text, utc=utc, session=self._session, label=self._label)

    # What the session tells.

    def on_audio_written(self) -> None:
        self._step.wrote = self._now()

    def on_audio_analysed(self) -> None:
        self._step.analysed = self._now()

    def on_utterance_started(self, utterance: int, *, typed: bool = False) -> None:
        at = self._step.began
        summary = UtteranceSummary(
            activity=trace.activity_id(self._session, utterance),
            session=self._session,
            utterance=utterance,
            outcome="abandoned",
            utc=utc_of(at, at),
            speech_end_us=at,
            label=self._label,
            marker=self._marker,
            typed=typed,
        )
        turn = self._turns[utterance] = TracedUtterance(summary, at)
        if typed:
            self._decide(turn, Trigger(self._step))

    def on_recognition_requested(self, utterance: int, job: int, sample_us: int) -> None:
        if turn := self._turns.get(utterance):
            turn.summary.tries += 1
            self._job(turn, job, sample_us)

    def on_reply_anticipated(self, utterance: int, job: int) -> None:
        if turn := self._turns.get(utterance):
            self._job(turn, job)

    def on_decided(self, utterance: int, job: int, start_us: int, end_us: int, sample_us: int) -> None:
        if not (turn := self._turns.get(utterance)):
            return
        moment = Trigger(self._step, sample_us)
        *_, (first, _) = self._timeline.chain(moment)
        offset = first.step.packet.offset if first.step.packet else self._offset
        turn.held_until = _recent(sample_us + offset, self._step.began)
        turn.summary.speech_end_us = _recent(end_us + offset, turn.held_until)
        turn.speech_start = _recent(start_us + offset, turn.summary.speech_end_us)
        turn.deciding_job = self._timeline.jobs.get(job)
        self._decide(turn, moment)

    def on_diverted(self, utterance: int, outcome: str) -> None:
        if turn := self._turns.get(utterance):
            turn.diversion = outcome

    def on_answered(self, utterance: int, *, speaks: bool) -> None:
        if turn := self._turns.get(utterance):
            turn.answered, turn.has_reply = self._step, speaks

    def on_reply_synthesis(self, utterance: int, job: int) -> None:
        if job and (turn := self._turns.get(utterance)):
            turn.voice = self._job(turn, job)

    def _job(self, turn: TracedUtterance, number: int, sample_us: int | None = None) -> TracedJob:
        if not (job := self._timeline.jobs.get(number)):
            job = self._timeline.jobs[number] = TracedJob(number, turn.summary.activity, Trigger(self._step, sample_us))
            turn.add_job(job)
        return job

    def _decide(self, turn: TracedUtterance, moment: Trigger) -> None:
        summary, now = turn.summary, self._now()
        summary.overload_step, summary.priority = int(self.load_step), self.priority_class
        turn.decided, summary.utc = moment, utc_of(summary.speech_end_us, now)
        summary.marker, summary.markers = self._marker, list(self._markers)
        self._markers.clear()
        if self._clock is None:
            summary.clock_error_ms = 0
        elif (error := self._clock.error(now)) is not None:
            summary.clock_error_ms = round(error) / 1000

    def _release(self, event: Event, together: Sequence[Event], grid: FrameGrid) -> None:
        if isinstance(event, ReplyStart) and (turn := self._turns.get(event.utterance or 0)) and turn.has_reply:
            self._replies[event.reply] = turn
            turn.summary.reply = event.text if self._tracing.keeps_words else ""
            if any(isinstance(each, ReplyEnd) and each.reply != event.reply for each in together):
                turn.reply_began = self._step
        elif isinstance(event, ReplyEnd) and (turn := self._replies.get(event.reply)):
            turn.has_reply = turn.reply.tick is not None
        elif (delivery := self._delivery(event)) and delivery.tick is None:
            delivery.tick = self._step
        if isinstance(event, Command | Rejected | Speech) and (turn := self._turns.get(event.utterance)):
            self._describe(turn.summary, event, turn.diversion)
            turn.grid = FrameGrid(self._frame[0], self._ours(self._frame[1]), grid.period) if self._frame else grid

    def _describe(self, summary: UtteranceSummary, event: Command | Rejected | Speech, diversion: str) -> None:
        if isinstance(event, Speech):
            if not event.active and summary.outcome == "abandoned":  # unless a command or rejection follows
                summary.outcome = diversion or "ignored"
            return
        words = self._tracing.keeps_words
        summary.text = event.text if words else ""
        if isinstance(event, Rejected):
            summary.outcome, summary.reason = "rejected", event.reason
        else:
            summary.outcome, summary.confidence = "command", event.confidence
            summary.intent, summary.slots = (event.intent, event.slots) if words else ("", {})

    def _delivery(self, event: object) -> DeliveryTimes | None:
        if isinstance(event, ReplyAudio) and (turn := self._replies.get(event.reply)):
            return turn.reply
        if isinstance(event, Command | Rejected) and (turn := self._turns.get(event.utterance)):
            return turn.outcome
        return None

    def _account(self, turn: TracedUtterance) -> UtteranceSummary:
        summary = turn.account(self._now())
        if summary.is_timed and not summary.awaited:
            for delivery, name in ((turn.reply, "playing"), (turn.outcome, "applied")):
                if delivery.sent is not None and delivery.shown is None and delivery.last_wait in self._reported:
                    summary.awaited = name
            if turn.has_reply and turn.reply.sent is None:
                summary.awaited = "reply"
        return summary

    def _is_complete(self, turn: TracedUtterance, is_speaking: bool) -> bool:
        if turn.summary.outcome != "command" or turn.summary.typed:
            return turn.summary.outcome in ("ignored", turn.diversion) or turn.outcome.sent is not None
        if turn.outcome.sent is None:
            return False
        now = self._now()
        is_coming = turn.answered is None or turn.reply.tick or (turn.has_reply and is_speaking)
        if turn.reply.sent is None and is_coming:
            return now > turn.outcome.sent + REPLY_WAIT_US
        unreported = [each.sent for each in (turn.outcome, turn.reply) if each.sent is not None and each.shown is None]
        if self._clock is None:
            return True
        wait = PATIENT_WAIT_US if self._reported or self._clock.fit else REPORT_WAIT_US
        return all(now > sent + wait for sent in unreported)

    def _report(self, delivery: DeliveryTimes, received_us: int | None, time_us: int) -> None:
        self._reported.add(delivery.last_wait)
        # Playback may be scheduled, and so reported before it begins.
        ahead = REPORT_WAIT_US if delivery.last_wait is Stage.PLAYBACK_WAIT else 0
        offset = self._clock.offset(self._now()) if self._clock else 0
        delivery.report(None if received_us is None else received_us + offset, time_us + offset, self._now() + ahead)

    def _ours(self, time_us: int) -> int:
        now = self._now()
        return _recent(time_us + (self._clock.offset(now) if self._clock else 0), now)

    def _point(self, name: str, category: str, at: int, **fields: object) -> None:
        self._tracing.record(trace.instant_event(name, category, at, self._pid, HEADSET_TRACK, fields))


def _recent(time: int, latest: int) -> int:
    return min(max(time, latest - OLDEST_US), latest)
