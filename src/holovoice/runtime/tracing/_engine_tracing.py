"""The part of tracing that belongs to a whole engine, rather than to one session."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol
from weakref import WeakSet

from holovoice.sync.scheduler._job import SliceTiming
from holovoice.trace._clock import now_us
from holovoice.trace._events import SERVER_TRACK, TraceEvent, span_event
from holovoice.trace._stages import INFERENCE_STAGES, Stage
from holovoice.trace.critical_path._spans import StageSpan
from holovoice.trace.critical_path._timeline import Timeline


class _Previewable(Protocol):
    """A session's tracer, as far as a dump of the trace needs it."""

    def preview(self) -> list[TraceEvent]: ...


@dataclass
class EngineTracing:
    """What all the session tracers of one engine share: the recorder, the clock and the timeline.

    It also traces the worker's slices.
    """

    record: Callable[[TraceEvent], None]
    keeps_words: bool = False  # whether the trace may hold what was said
    clock: Callable[[], int] = now_us
    timeline: Timeline = field(default_factory=Timeline)
    tracers: WeakSet[_Previewable] = field(default_factory=WeakSet)

    def open_utterances(self) -> list[TraceEvent]:
        """The events of every session's unfinished answers, as far as they have come."""
        return [event for tracer in self.tracers for event in tracer.preview()]

    def note_slice(self, timing: SliceTiming) -> None:
        span = StageSpan(timing.stage, timing.start_ns // 1000, timing.end_ns // 1000, timing.job)
        fields: dict[str, object] = {"job": timing.job}
        if timing.stage is Stage.BUDGET:
            self.timeline.budget_waits.append(span)
        elif job := self.timeline.jobs.get(timing.job):
            job.slices.append(span)
            fields["activity"] = job.activity
        if timing.stage in INFERENCE_STAGES:
            self.timeline.inference_us += span.duration
            self.record(span_event(timing.stage.value, "inference", span.start, span.end, SERVER_TRACK, 1, fields))
