"""One utterance's facts as they come in, and the account that is drawn from them."""

import math
from collections import deque
from copy import copy
from dataclasses import dataclass, field
from typing import NamedTuple

from holovoice.trace._format import StoredSpan, UtteranceSummary
from holovoice.trace._stages import INFERENCE_STAGES, Stage
from holovoice.trace.critical_path._spans import StageSpan, tidy
from holovoice.trace.critical_path._timeline import Timeline, TracedJob, TracedStep, Trigger

KEPT_JOBS = 32


class FrameGrid(NamedTuple):
    frame: int
    at: int
    period: float


@dataclass
class DeliveryTimes:
    """The way to the headset of a command, or of a reply's first audio."""

    last_wait: Stage
    tick: TracedStep | None = None
    sent: int | None = None
    path: list[StageSpan] | None = None  # up to `sent`
    release: list[StageSpan] = field(default_factory=list)  # the end of that path, from being ready
    received: int | None = None
    shown: int | None = None

    def report(self, received: int | None, shown: int, now: int) -> None:
        """The clock's error, or a client's mistake, must not put these before the sending or in the future."""
        if self.sent is not None and self.shown is None:
            self.shown = min(max(shown, self.sent), now)
            self.received = None if received is None else min(max(received, self.sent), self.shown)

    def on_headset(self) -> list[StageSpan]:
        if self.sent is None or self.shown is None:
            return []
        received = self.sent if self.received is None else self.received
        return [StageSpan(Stage.NETWORK_DOWN, self.sent, received), StageSpan(self.last_wait, received, self.shown)]

    @property
    def end(self) -> int | None:
        return self.sent if self.shown is None else self.shown


@dataclass
class TracedUtterance:
    summary: UtteranceSummary  # filled in as the facts come
    speech_start: int
    jobs: deque[TracedJob] = field(default_factory=lambda: deque(maxlen=KEPT_JOBS))
    decided: Trigger | None = None
    deciding_job: TracedJob | None = None
    held_until: int = 0  # the capture of the sample that decided it
    grid: FrameGrid | None = None
    answered: TracedStep | None = None
    has_reply: bool = False
    reply_began: TracedStep | None = None  # only where it had to wait for another
    voice: TracedJob | None = None
    diversion: str = ""  # what it led to instead of a command
    outcome: DeliveryTimes = field(default_factory=lambda: DeliveryTimes(Stage.FRAME_WAIT))
    reply: DeliveryTimes = field(default_factory=lambda: DeliveryTimes(Stage.PLAYBACK_WAIT))
    _to_decision: list[StageSpan] = field(default_factory=list)
    _lives: dict[int, list[StageSpan]] = field(default_factory=dict)

    def add_job(self, job: TracedJob) -> None:
        if len(self.jobs) == KEPT_JOBS:
            self.summary.discarded_ms += _inference_ms(self.jobs[0].slices)
        self.jobs.append(job)

    def trace_back(self, timeline: Timeline) -> None:
        """Find the path of whatever has been sent, while the timeline still remembers."""
        if not self.decided or self.summary.typed:  # they can come too fast to explain, and are not timed
            return
        if self.outcome.sent is not None and self.outcome.path is None:
            self._to_decision = timeline.path_to(self.decided, self.summary.speech_end_us)
            self._send(timeline, self.outcome, self._to_decision)
            self._note_life(timeline, self.deciding_job)
        if self.reply.sent is not None and self.reply.path is None:
            self._send(timeline, self.reply, self._to_first_audio(timeline, self.decided.step))
            self._note_life(timeline, self.voice)

    def account(self, now: int) -> UtteranceSummary:
        summary, zero = copy(self.summary), self.summary.speech_end_us
        summary.speech_ms = (zero - self.speech_start) / 1000
        summary.command_ms, summary.applied_ms = self._ms(self.outcome.sent), self._ms(self.outcome.shown)
        summary.reply_ms, summary.playback_ms = self._ms(self.reply.sent), self._ms(self.reply.shown)
        beside: list[StageSpan] = []
        path, hidden = [], [StageSpan(Stage.HOLD, zero, self.held_until)]
        if sent := [each for each in (self.reply, self.outcome) if each.path is not None]:
            last = max(sent, key=lambda each: each.end or 0)
            path, end = tidy([*(last.path or ()), *last.on_headset()], zero), last.end or 0
            if summary.outcome == "command" and not self.answered and last.sent is not None:
                path, end = tidy([*(last.path or ()), StageSpan(Stage.HANDLER, last.sent, now)], zero), now
                summary.awaited = "handler"
            for other in (each for each in sent if each is not last):
                beside += tidy([*(other.release if other.tick is not last.tick else ()), *other.on_headset()], zero)
            summary.total_ms = self._ms(end)
            summary.unexplained_ms = (end - zero - sum(span.end - span.start for span in path)) / 1000
        hidden += beside + [span for life in self._lives.values() for span in life]
        on_path = {span.job for span in path}
        for job in self.jobs:
            if job.number not in on_path:
                beside += tidy(self._lives.get(job.number) or _stretches(job.slices), self.speech_start)
            if self._is_discarded(job.number):
                summary.discarded_ms += _inference_ms(job.slices)
        summary.discarded_ms = round(summary.discarded_ms, 3)
        summary.path, summary.beside = self._segments(path), self._segments(beside)
        own, critical = _by_stage(hidden), _by_stage(path)
        summary.spent_ms = {stage: max(own.get(stage, 0), critical.get(stage, 0)) / 1000 for stage in own | critical}
        if grid := self.grid:
            ahead = math.ceil((zero - grid.at) / grid.period)
            summary.frame_ms, summary.first_frame = round(grid.period / 1000, 4), grid.frame + ahead
            summary.first_frame_ms = round(grid.at + ahead * grid.period - zero) / 1000
        return summary

    def _to_first_audio(self, timeline: Timeline, commit: TracedStep) -> list[StageSpan]:
        spans, last = list(self._to_decision), commit
        if self.answered and self.answered is not commit and self.outcome.tick:
            spans += timeline.through_tick(commit.ended, self.outcome.tick)
            spans += [StageSpan(Stage.HANDLER, self.outcome.tick.ended, self.answered.began), *self.answered.work()]
            last = self.answered
        if self.reply_began:
            spans.append(StageSpan(Stage.EARLIER_REPLY, last.ended, self.reply_began.began))
            last = self.reply_began
            spans += last.work()
        voice = self.voice
        if not voice or voice.delivered is None or voice.delivered < last.ended:
            return spans
        if voice.asked.step.ended < last.ended:  # it was begun on speculation, and the commit overtook it
            spans = timeline.path_to(voice.asked, self.summary.speech_end_us)
        return spans + timeline.life_of(voice, voice.delivered)

    def _send(self, timeline: Timeline, delivery: DeliveryTimes, ready: list[StageSpan]) -> None:
        assert delivery.tick and delivery.sent is not None
        tick = delivery.tick
        sending = timeline.held_up(StageSpan(Stage.SEND, tick.ended, delivery.sent))
        delivery.release = timeline.through_tick(ready[-1].end, tick) + sending
        delivery.path = ready + delivery.release

    def _note_life(self, timeline: Timeline, job: TracedJob | None) -> None:
        if job and job.delivered is not None and job in self.jobs:
            self._lives[job.number] = timeline.life_of(job, job.delivered)

    def _is_discarded(self, job: int) -> bool:
        used = [each.number for each in (self.deciding_job, self.voice) if each]
        return job not in used and any(job == each.number for each in self.jobs)

    def _ms(self, time: int | None) -> float | None:
        return None if time is None else (time - self.summary.speech_end_us) / 1000

    def _segments(self, spans: list[StageSpan]) -> list[StoredSpan]:
        zero = self.summary.speech_end_us
        return [
            StoredSpan(stage.value, (start - zero) / 1000, (end - zero) / 1000, self._is_discarded(job))
            for stage, start, end, job in spans
        ]


def _inference_ms(slices: list[StageSpan]) -> float:
    return sum(each.end - each.start for each in slices if each.stage in INFERENCE_STAGES) / 1000


def _by_stage(spans: list[StageSpan]) -> dict[str, int]:
    times: dict[str, int] = {}
    for stage, start, end, _ in spans:
        if end > start:
            times[stage.value] = times.get(stage.value, 0) + end - start
    return times


def _stretches(slices: list[StageSpan]) -> list[StageSpan]:
    """One span for each run of a stage's slices."""
    runs: list[StageSpan] = []
    for each in slices:
        runs.append(runs.pop()._replace(end=each.end) if runs and runs[-1].stage is each.stage else each)
    return runs
