"""A trace's figures. These structures are also what `--json` prints."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean, median
from typing import Any

import msgspec
import numpy as np

from holovoice.reports._reader import Marker, Trace
from holovoice.trace._format import Summary
from holovoice.trace._stages import INHERENT, Stage, in_order, kind_of

GOAL_MS = 200
SLOWEST = 5
NOTICEABLE_MS = 10

ENDS = {
    "command_ms": "command sent",
    "reply_ms": "reply sent",
    "applied_ms": "command applied",
    "playback_ms": "reply playing",
    "total_ms": "whole answer",
}


class Spread(msgspec.Struct):
    count: int = 0
    p50: float | None = None
    p95: float | None = None
    p99: float | None = None
    jitter: float | None = None  # the standard deviation


class StageSpread(Spread):
    kind: str = ""
    on_path_ms: float = 0  # the mean over all commands, so that these add up to the mean answer


class Blame(msgspec.Struct):
    stage: str
    ms: float  # on the critical path
    excess_ms: float  # 0 where nothing was out of the ordinary, and this is merely the longest stage


class Slow(msgspec.Struct):
    utc: str
    session: str
    label: str
    utterance: int
    text: str
    total_ms: float
    blame: Blame
    path_ms: dict[str, float]


class Figures(msgspec.Struct, kw_only=True):
    utc: str
    machine: dict[str, Any]
    settings: dict[str, Any]
    outcomes: dict[str, int]
    command_ms: Spread
    reply_ms: Spread
    applied_ms: Spread
    playback_ms: Spread
    total_ms: Spread
    within_200_ms: float | None
    stages: dict[str, StageSpread]
    slowest: list[Slow]
    most_unexplained: float | None  # the largest share of any utterance
    clock_error_ms: float | None  # the largest bound
    unsynchronised: int  # commands from clients whose clock was not measured
    tries: int
    discarded_ms: float
    tick_lateness_ms: Spread
    budget_used_percent: Spread
    markers: list[Marker]
    warnings: list[str]


class Judge:
    """Names the stage to blame for an utterance, by the standard of its own run."""

    def __init__(self, trace: Trace) -> None:
        timed = trace.timed
        self._usual = {stage.value: median(spent_in(stage, timed) or [0]) for stage in INHERENT}

    def blame(self, utterance: Summary) -> Blame | None:
        if not (path := utterance.on_path()):
            return None
        excess = {
            stage: min(ms, utterance.spent_ms.get(stage, ms) - self._usual.get(stage, 0)) for stage, ms in path.items()
        }
        stage = max(excess, key=excess.__getitem__)
        if excess[stage] >= NOTICEABLE_MS:
            return Blame(stage, round(path[stage], 1), round(excess[stage], 1))
        stage = max(path, key=path.__getitem__)
        return Blame(stage, round(path[stage], 1), 0)


def spent_in(stage: str, utterances: Sequence[Summary]) -> list[float]:
    return [each.spent_ms.get(stage, 0) for each in utterances]


def spent_by_stage(utterances: Sequence[Summary]) -> dict[str, list[float]]:
    """Each stage's times, in the utterances that met it."""
    stages = in_order({stage for each in utterances for stage in each.spent_ms})
    return {stage: [each.spent_ms[stage] for each in utterances if stage in each.spent_ms] for stage in stages}


def times_to(end: str, utterances: Sequence[Summary]) -> list[float]:
    return [ms for each in utterances if (ms := getattr(each, end)) is not None]


def spread(values: Sequence[float]) -> Spread:
    if not len(values):
        return Spread()
    numbers = np.asarray(values, float)
    p50, p95, p99 = np.percentile(numbers, [50, 95, 99]).round(2).tolist()
    return Spread(len(values), p50, p95, p99, round(float(numbers.std()), 2))


def figures_of(trace: Trace) -> Figures:
    timed, judge = trace.timed, Judge(trace)
    totals, paths = times_to("total_ms", timed), [each.on_path() for each in timed]
    stages = {
        stage: StageSpread(
            **msgspec.structs.asdict(spread(times)),
            kind=kind_of(stage),
            on_path_ms=round(fmean(path.get(stage, 0) for path in paths), 2),
        )
        for stage, times in spent_by_stage(timed).items()
    }
    slowest = [
        Slow(each.utc, each.session, each.label, each.utterance, each.text, each.total_ms or 0, blame, _path_ms(each))
        for each in sorted(timed, key=lambda each: -(each.total_ms or 0))[:SLOWEST]
        if (blame := judge.blame(each))
    ]
    shares = [round(abs(each.unexplained_ms) / each.total_ms, 5) for each in trace.utterances if each.total_ms]
    errors = times_to("clock_error_ms", timed)
    return Figures(
        utc=trace.header.utc,
        machine=trace.header.machine,
        settings=trace.header.settings,
        outcomes=dict(Counter("typed" if each.typed else each.outcome for each in trace.utterances).most_common()),
        command_ms=spread(times_to("command_ms", timed)),
        reply_ms=spread(times_to("reply_ms", timed)),
        applied_ms=spread(times_to("applied_ms", timed)),
        playback_ms=spread(times_to("playback_ms", timed)),
        total_ms=spread(totals),
        within_200_ms=round(fmean(map(_is_within_goal, timed)), 4) if timed else None,
        stages=stages,
        slowest=slowest,
        most_unexplained=max(shares, default=None),
        clock_error_ms=max(errors, default=None),
        unsynchronised=len(timed) - len(errors),
        tries=sum(each.tries for each in trace.utterances),
        discarded_ms=round(sum(each.discarded_ms for each in trace.utterances), 1),
        tick_lateness_ms=spread(trace.stages[Stage.STALL].values),
        budget_used_percent=spread([100 * share for share in trace.budget_shares.values]),
        markers=trace.markers,
        warnings=list(trace.warnings()),
    )


def _is_within_goal(utterance: Summary) -> bool:
    return (utterance.total_ms or 0) <= GOAL_MS and not utterance.awaited


def _path_ms(utterance: Summary) -> dict[str, float]:
    return {stage: round(ms, 2) for stage, ms in utterance.on_path().items()}
