"""Arithmetic on stretches of time, in microseconds on the server's clock."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from holovoice.trace._stages import Stage


class StageSpan(NamedTuple):
    stage: Stage
    start: int
    end: int
    job: int = 0


def carve(spans: Iterable[StageSpan], wait: Stage, causes: Sequence[StageSpan]) -> list[StageSpan]:
    """Give each part of a `wait` that one of `causes` overlaps to that cause. They are sorted by start."""
    carved = []
    for span in spans:
        reached = span.start
        for cause in causes if span.stage is wait else ():
            start, end = max(cause.start, reached), min(cause.end, span.end)
            if start < end:
                carved += [
                    span._replace(start=reached, end=start),
                    span._replace(stage=cause.stage, start=start, end=end),
                ]
                reached = end
        carved.append(span._replace(start=reached))
    return [span for span in carved if span.start < span.end]


def tidy(spans: Iterable[StageSpan], since: int) -> list[StageSpan]:
    """Cut what lies before `since` or overlaps, and join neighbours of one stage. Gaps stay gaps."""
    kept: list[StageSpan] = []
    for span in spans:
        start = max(span.start, kept[-1].end if kept else since)
        if start >= span.end:
            continue
        if kept and (kept[-1].stage, kept[-1].job, kept[-1].end) == (span.stage, span.job, start):
            start = kept.pop().start
        kept.append(span._replace(start=start))
    return kept
