"""What led to what, on the server. Following it back from an answer gives the critical path.

Every call into a session is a step. Its cause is an audio packet, a job's output, or something with no past in
the trace, such as a tick. Every job was asked for in a step.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import dropwhile, islice
from typing import NamedTuple
from weakref import WeakValueDictionary

from holovoice.trace._stages import Stage
from holovoice.trace.critical_path._spans import StageSpan, carve

REMEMBERED_STEPS, REMEMBERED_WAITS = 4096, 256
STALL_US = 5000  # a tick that was held up with something else runs within this of it
BLAMED_STEPS, BLAMED_IN_A_CROWD = 128, 8  # any more, and explaining an overload would add to it
SWITCH_US = 300  # between two slices of a job, less than this is the scheduler's own work
IDLE_US = 2000  # a server with this long to spare would have read a packet that was there


class PacketTimes(NamedTuple):
    captured: int  # its last sample
    due: int  # when the quickest of the recent packets would have arrived
    arrived: int
    offset: int  # from the client's clock to ours


@dataclass(slots=True)
class TracedStep:
    began: int
    ended: int = 0
    packet: PacketTimes | None = None
    wrote: int = 0
    analysed: int = 0
    output_of: int = 0
    due: int | None = None  # only a tick has this

    def work(self) -> list[StageSpan]:
        if self.packet:
            return [
                StageSpan(Stage.RING_WRITE, self.began, self.wrote),
                StageSpan(Stage.FRONT_END, self.wrote, self.analysed),
                StageSpan(Stage.DECISION, self.analysed, self.ended),
            ]
        return [StageSpan(Stage.DECISION if self.due is None else Stage.TICK, self.began, self.ended)]


class Trigger(NamedTuple):
    step: TracedStep
    sample_us: int | None = None  # the sample that brought it about, on the client's clock


@dataclass(slots=True, weakref_slot=True, eq=False)
class TracedJob:
    number: int
    activity: str
    asked: Trigger
    slices: list[StageSpan] = field(default_factory=list)
    delivered: int | None = None  # its first output


class Timeline:
    """What the event loop and the worker did lately, for all the sessions that share them."""

    def __init__(self) -> None:
        self.steps: deque[TracedStep] = deque(maxlen=REMEMBERED_STEPS)
        self.budget_waits: deque[StageSpan] = deque(maxlen=REMEMBERED_WAITS)
        self.jobs: WeakValueDictionary[int, TracedJob] = WeakValueDictionary()  # their sessions keep them alive
        self.inference_us, self.is_crowded = 0, False

    def chain(self, moment: Trigger) -> Iterator[tuple[Trigger, TracedJob | None]]:
        """This moment and those that led to it, latest first, each with the job whose output it took."""
        while job := self.jobs.get(moment.step.output_of):
            yield moment, job
            moment = job.asked
        yield moment, None

    def path_to(self, moment: Trigger, speech_end: int) -> list[StageSpan]:
        spans: list[StageSpan] = []
        for (step, sample_us), job in self.chain(moment):
            before = self.life_of(job, step.began) if job else self._journey(step, sample_us, speech_end)
            spans = before + step.work() + spans
        return spans

    def life_of(self, job: TracedJob, until: int) -> list[StageSpan]:
        """From being asked for, to the output that was delivered at `until`."""
        spans: list[StageSpan] = []
        reached = job.asked.step.ended
        for each in job.slices:
            if each.end > until:
                break
            if spans and each.start - reached < SWITCH_US:
                each = each._replace(start=reached)
            spans += [StageSpan(Stage.QUEUE, reached, each.start, job.number), each]
            reached = each.end
        waits = [wait for wait in self.budget_waits if wait.end > job.asked.step.ended]
        handoff = self.held_up(StageSpan(Stage.HANDOFF, reached, until, job.number)) if spans else []
        return carve(spans, Stage.QUEUE, waits) + handoff

    def through_tick(self, ready: int, tick: TracedStep) -> list[StageSpan]:
        assert tick.due is not None
        due = min(max(ready, tick.due), tick.began)
        return [
            StageSpan(Stage.TICK_WAIT, ready, due),
            *self.held_up(StageSpan(Stage.STALL, due, tick.began)),
            *tick.work(),
        ]

    def held_up(self, wait: StageSpan) -> list[StageSpan]:
        """A wait for the event loop belongs to whatever the loop was doing, for any session."""
        work, stalls = [], []
        earlier = dropwhile(lambda step: step.began >= wait.end + STALL_US, reversed(self.steps))
        for step in islice(earlier, BLAMED_IN_A_CROWD if self.is_crowded else BLAMED_STEPS):
            if step.ended <= wait.start:
                break
            if step.began < wait.end:
                work += step.work()
            if step.due is not None and step.due < wait.end:
                stalls.append(StageSpan(Stage.STALL, step.due, step.began))
        spans = carve([wait], wait.stage, sorted(work, key=_start))
        return carve(spans, wait.stage, sorted(stalls, key=_start))

    def _journey(self, step: TracedStep, sample_us: int | None, speech_end: int) -> list[StageSpan]:
        if not (packet := step.packet):
            return []
        sample = packet.captured if sample_us is None else min(sample_us + packet.offset, packet.captured)
        # A packet is stamped when it is read, so one that came while the loop was busy looks late too.
        late = self.held_up(StageSpan(Stage.NETWORK_UP, packet.due, packet.arrived))
        idle = [span.end for span in late if span.stage is Stage.NETWORK_UP and span.end - span.start > IDLE_US]
        reached = max(idle, default=packet.due)
        return [
            StageSpan(Stage.HOLD, speech_end, sample),
            StageSpan(Stage.BUFFERING, sample, packet.captured),
            StageSpan(Stage.NETWORK_UP, packet.captured, reached),
            *(span for span in late if span.start >= reached),
            *self.held_up(StageSpan(Stage.INBOX, packet.arrived, step.began)),
        ]


def _start(span: StageSpan) -> int:
    return span.start
