"""What caused what, on the server. Following the causes back from an answer gives its critical path.

Every call into a session is a step. Its cause is an audio packet, a job's output, or something with no past in
the trace, such as a tick. Every job was submitted in a step.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import dropwhile, islice
from operator import attrgetter
from typing import NamedTuple
from weakref import WeakValueDictionary

from holovoice.trace._stages import Stage
from holovoice.trace.critical_path._spans import StageSpan, attribute_waits

REMEMBERED_STEPS = 4096
REMEMBERED_BUDGET_WAITS = 256

# How many steps one wait is attributed to. With any more, explaining an overload would add to it.
MAX_BLAMED_STEPS = 128
MAX_BLAMED_STEPS_WHEN_CROWDED = 8

STALLED_TICK_US = 5000  # a tick that was held up with something else runs within this of it
SLICE_SWITCH_US = 300  # between two slices of a job, less than this is the scheduler's own work
IDLE_LOOP_US = 2000  # a server with this long to spare would have read a packet that was there

_BY_START = attrgetter("start")


class PacketTimes(NamedTuple):
    """When an audio packet was captured and when it arrived, on the server's clock."""

    captured: int  # its last sample
    due: int  # when the quickest of the recent packets would have arrived
    arrived: int
    offset: int  # from the client's clock to the server's


@dataclass(slots=True)
class TracedStep:
    """The timing of one call into a session, and what caused it: an audio packet, a job's output or a tick."""

    began: int
    ended: int = 0
    packet: PacketTimes | None = None
    written_at: int = 0  # when the packet was in the ring buffer
    analysed_at: int = 0  # when the front end was done with it
    output_of: int = 0  # the number of the job whose output it took
    due: int | None = None  # only a tick has this

    def work(self) -> list[StageSpan]:
        """The step's own time, by stage."""
        if self.packet:
            return [
                StageSpan(Stage.RING_WRITE, self.began, self.written_at),
                StageSpan(Stage.FRONT_END, self.written_at, self.analysed_at),
                StageSpan(Stage.DECISION, self.analysed_at, self.ended),
            ]
        return [StageSpan(Stage.DECISION if self.due is None else Stage.TICK, self.began, self.ended)]


class Trigger(NamedTuple):
    """The step in which a job was submitted or an utterance decided, and the audio sample that brought that about."""

    step: TracedStep
    sample_us: int | None = None  # on the client's clock


@dataclass(slots=True, weakref_slot=True, eq=False)
class TracedJob:
    """The timing of one worker job: what submitted it, when its slices ran, and when its first output came back."""

    number: int
    activity: str  # the id of its utterance
    submitted: Trigger
    slices: list[StageSpan] = field(default_factory=list)
    delivered: int | None = None


class Timeline:
    """The recent steps of the event loop and jobs of the worker, for all sessions, from which waits are explained."""

    def __init__(self) -> None:
        self.steps: deque[TracedStep] = deque(maxlen=REMEMBERED_STEPS)
        self.budget_waits: deque[StageSpan] = deque(maxlen=REMEMBERED_BUDGET_WAITS)
        self.jobs: WeakValueDictionary[int, TracedJob] = WeakValueDictionary()  # their utterances keep them alive
        self.inference_us = 0  # the worker's total so far
        self.is_crowded = False

    def causes_of(self, trigger: Trigger) -> Iterator[tuple[Trigger, TracedJob | None]]:
        """This trigger and those that led to it, latest first, each with the job whose output its step took."""
        while job := self.jobs.get(trigger.step.output_of):
            yield trigger, job
            trigger = job.submitted
        yield trigger, None

    def path_to(self, trigger: Trigger, speech_end: int) -> list[StageSpan]:
        """The critical path from the end of speech to the end of this trigger's step."""
        spans: list[StageSpan] = []
        for cause, job in self.causes_of(trigger):
            before = self.job_path(job, cause.step.began) if job else self._audio_path(cause, speech_end)
            spans = before + cause.step.work() + spans
        return spans

    def job_path(self, job: TracedJob, until: int) -> list[StageSpan]:
        """A job's time from its submission to the output that was delivered at `until`."""
        spans: list[StageSpan] = []
        submitted = job.submitted.step.ended
        reached = submitted
        for ran in job.slices:
            if ran.end > until:
                break
            if spans and ran.start - reached < SLICE_SWITCH_US:
                ran = ran._replace(start=reached)
            spans += [StageSpan(Stage.QUEUE, reached, ran.start, job.number), ran]
            reached = ran.end
        if not spans:
            return []
        budget_waits = [wait for wait in self.budget_waits if wait.end > submitted]
        handoff = self.explain_wait(StageSpan(Stage.HANDOFF, reached, until, job.number))
        return attribute_waits(spans, Stage.QUEUE, budget_waits) + handoff

    def tick_path(self, ready: int, tick: TracedStep) -> list[StageSpan]:
        """The time from an event's being ready to the end of the tick that released it."""
        assert tick.due is not None
        due = min(max(ready, tick.due), tick.began)
        lateness = self.explain_wait(StageSpan(Stage.STALL, due, tick.began))
        return [StageSpan(Stage.TICK_WAIT, ready, due), *lateness, *tick.work()]

    def explain_wait(self, wait: StageSpan) -> list[StageSpan]:
        """Split a wait for the event loop between whatever the loop was doing meanwhile, for any session."""
        work: list[StageSpan] = []
        stalls: list[StageSpan] = []
        latest_first = dropwhile(lambda step: step.began >= wait.end + STALLED_TICK_US, reversed(self.steps))
        for step in islice(latest_first, MAX_BLAMED_STEPS_WHEN_CROWDED if self.is_crowded else MAX_BLAMED_STEPS):
            if step.ended <= wait.start:
                break
            if step.began < wait.end:
                work += step.work()
            if step.due is not None and step.due < wait.end:
                stalls.append(StageSpan(Stage.STALL, step.due, step.began))
        spans = attribute_waits([wait], wait.stage, sorted(work, key=_BY_START))
        return attribute_waits(spans, wait.stage, sorted(stalls, key=_BY_START))

    def _audio_path(self, trigger: Trigger, speech_end: int) -> list[StageSpan]:
        """The time from the end of speech until the session began on the packet with the trigger's sample."""
        packet = trigger.step.packet
        if not packet:
            return []
        sample = packet.captured
        if trigger.sample_us is not None:
            sample = min(trigger.sample_us + packet.offset, packet.captured)
        # A packet is stamped when it is read, so one that came while the loop was busy looks late too.
        late = self.explain_wait(StageSpan(Stage.NETWORK_UP, packet.due, packet.arrived))
        idle_ends = [span.end for span in late if span.stage is Stage.NETWORK_UP and span.duration > IDLE_LOOP_US]
        reached_server = max(idle_ends, default=packet.due)
        return [
            StageSpan(Stage.HOLD, speech_end, sample),
            StageSpan(Stage.BUFFERING, sample, packet.captured),
            StageSpan(Stage.NETWORK_UP, packet.captured, reached_server),
            *(span for span in late if span.start >= reached_server),
            *self.explain_wait(StageSpan(Stage.INBOX, packet.arrived, trigger.step.began)),
        ]
