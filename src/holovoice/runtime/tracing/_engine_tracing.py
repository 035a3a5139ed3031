"""Split from another module."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from weakref import WeakSet

from holovoice.sync.scheduler._job import SliceTiming
from holovoice.trace import _events as trace
from holovoice.trace._clock import now_us
from holovoice.trace._stages import INFERENCE_STAGES, Stage
from holovoice.trace.critical_path._spans import StageSpan
from holovoice.trace.critical_path._timeline import Timeline

if TYPE_CHECKING:
    from holovoice.runtime.tracing._tracer import SessionTracer


@dataclass
class EngineTracing:
    """What the tracers of one engine share."""

    record: Callable[[trace.TraceEvent], None]
    keeps_words: bool = False
    clock: Callable[[], int] = now_us
    timeline: Timeline = field(default_factory=Timeline)
    tracers: "WeakSet[SessionTracer]" = field(default_factory=WeakSet)

    def open_utterances(self) -> list[trace.TraceEvent]:
        return [event for tracer in self.tracers for event in tracer.preview()]

    def note_slice(self, ran: SliceTiming) -> None:
        span = StageSpan(ran.stage, ran.start_ns // 1000, ran.end_ns // 1000, ran.job)
        fields: dict[str, object] = {"job": ran.job}
        if ran.stage is Stage.BUDGET:
            self.timeline.budget_waits.append(span)
        elif job := self.timeline.jobs.get(ran.job):
            job.slices.append(span)
            fields["activity"] = job.activity
        if ran.stage in INFERENCE_STAGES:
            self.timeline.inference_us += span.end - span.start
            self.record(trace.span(ran.stage.value, "inference", span.start, span.end, trace.SERVER_TRACK, 1, fields))
