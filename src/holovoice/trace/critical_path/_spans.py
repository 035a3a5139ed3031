"""Arithmetic on stretches of time."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from holovoice.trace._stages import Stage


class StageSpan(NamedTuple):
    """A stretch of time spent in one stage, in microseconds on the server's clock."""

    stage: Stage
    start: int
    end: int
    job: int = 0

    @property
    def duration(self) -> int:
        return self.end - self.start


def attribute_waits(spans: Iterable[StageSpan], wait: Stage, causes: Sequence[StageSpan]) -> list[StageSpan]:
    """Give each part of a `wait` that a cause overlaps to that cause's stage. `causes` are sorted by start."""
    pieces = []
    for span in spans:
        reached = span.start
        if span.stage is wait:
            for cause in causes:
                start = max(cause.start, reached)
                end = min(cause.end, span.end)
                if start < end:
                    pieces.append(span._replace(start=reached, end=start))
                    pieces.append(span._replace(stage=cause.stage, start=start, end=end))
                    reached = end
        pieces.append(span._replace(start=reached))
    return [piece for piece in pieces if piece.start < piece.end]


def clip_and_merge(spans: Iterable[StageSpan], since: int) -> list[StageSpan]:
    """Cut off what lies before `since` or overlaps, and merge neighbours of one stage and job. Gaps stay gaps."""
    kept: list[StageSpan] = []
    for span in spans:
        start = max(span.start, kept[-1].end if kept else since)
        if start >= span.end:
            continue
        if kept and (kept[-1].stage, kept[-1].job, kept[-1].end) == (span.stage, span.job, start):
            start = kept.pop().start
        kept.append(span._replace(start=start))
    return kept


def merge_runs(spans: Iterable[StageSpan]) -> list[StageSpan]:
    """One span for each run of spans of the same stage, with the gaps between them."""
    runs: list[StageSpan] = []
    for span in spans:
        if runs and runs[-1].stage is span.stage:
            runs[-1] = runs[-1]._replace(end=span.end)
        else:
            runs.append(span)
    return runs


def time_by_stage(spans: Iterable[StageSpan]) -> dict[str, int]:
    times: dict[str, int] = {}
    for span in spans:
        if span.duration > 0:
            times[span.stage.value] = times.get(span.stage.value, 0) + span.duration
    return times
