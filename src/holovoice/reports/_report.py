"""A trace's figures. These structures are also what `--json` prints."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean, median
from typing import Any

import msgspec
import numpy as np

from holovoice.reports._reader import Trace, TraceMarker
from holovoice.trace._format import UtteranceSummary
from holovoice.trace._stages import INHERENT_STAGES, Stage, sorted_stages, stage_kind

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


class Distribution(msgspec.Struct):
    count: int = 0
    p50: float | None = None
    p95: float | None = None
    p99: float | None = None
    jitter: float | None = None  # the standard deviation


class StageDistribution(Distribution):
    kind: str = ""
    on_path_ms: float = 0  # the mean over all commands, so that these add up to the mean answer


class Blame(msgspec.Struct):
    stage: str
    ms: float  # on the critical path
    excess_ms: float  # 0 where nothing was out of the ordinary, and this is merely the longest stage


class SlowAnswer(msgspec.Struct):
    utc: str
    session: str
    label: str
    utterance: int
    text: str
    total_ms: float
    blame: Blame
    path_ms: dict[str, float]


class LatencyReport(msgspec.Struct, kw_only=True):
    utc: str
    machine: dict[str, Any]
    settings: dict[str, Any]
    outcomes: dict[str, int]
    command_ms: Distribution
    reply_ms: Distribution
    applied_ms: Distribution
    playback_ms: Distribution
    total_ms: Distribution
    within_200_ms: float | None
    stages: dict[str, StageDistribution]
    slowest: list[SlowAnswer]
    most_unexplained: float | None  # the largest share of any utterance
    clock_error_ms: float | None  # the largest bound
    unsynchronised: int  # commands from clients whose clock was not measured
    tries: int
    discarded_ms: float
    tick_lateness_ms: Distribution
    budget_used_percent: Distribution
    markers: list[TraceMarker]
    warnings: list[str]


class BlameAnalyser:
    """Names the stage to blame for an utterance, by the standard of its own run."""

    def __init__(self, trace: Trace) -> None:
        timed = trace.timed
        self._usual = {stage.value: median(spent_in(stage, timed) or [0]) for stage in INHERENT_STAGES}

    def blame(self, utterance: UtteranceSummary) -> Blame | None:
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


def spent_in(stage: str, utterances: Sequence[UtteranceSummary]) -> list[float]:
    return [each.spent_ms.get(stage, 0) for each in utterances]


def spent_by_stage(utterances: Sequence[UtteranceSummary]) -> dict[str, list[float]]:
    """Each stage's times, in the utterances that met it."""
    stages = sorted_stages({stage for each in utterances for stage in each.spent_ms})
    return {stage: [each.spent_ms[stage] for each in utterances if stage in each.spent_ms] for stage in stages}


def times_to(end: str, utterances: Sequence[UtteranceSummary]) -> list[float]:
    return [ms for each in utterances if (ms := getattr(each, end)) is not None]


def distribution_of(values: Sequence[float]) -> Distribution:
    if not len(values):
        return Distribution()
    numbers = np.asarray(values, float)
    p50, p95, p99 = np.percentile(numbers, [50, 95, 99]).round(2).tolist()
    return Distribution(len(values), p50, p95, p99, round(float(numbers.std()), 2))


def build_report(trace: Trace) -> LatencyReport:
    timed, judge = trace.timed, BlameAnalyser(trace)
    totals, paths = times_to("total_ms", timed), [each.on_path() for each in timed]
    stages = {
        stage: StageDistribution(
            **msgspec.structs.asdict(distribution_of(times)),
            kind=stage_kind(stage),
            on_path_ms=round(fmean(path.get(stage, 0) for path in paths), 2),
        )
        for stage, times in spent_by_stage(timed).items()
    }
    slowest = [
        SlowAnswer(
            each.utc, each.session, each.label, each.utterance, each.text, each.total_ms or 0, blame, _path_ms(each)
        )
        for each in sorted(timed, key=lambda each: -(each.total_ms or 0))[:SLOWEST]
        if (blame := judge.blame(each))
    ]
    shares = [round(abs(each.unexplained_ms) / each.total_ms, 5) for each in trace.utterances if each.total_ms]
    errors = times_to("clock_error_ms", timed)
    return LatencyReport(
        utc=trace.header.utc,
        machine=trace.header.machine,
        settings=trace.header.settings,
        outcomes=dict(Counter("typed" if each.typed else each.outcome for each in trace.utterances).most_common()),
        command_ms=distribution_of(times_to("command_ms", timed)),
        reply_ms=distribution_of(times_to("reply_ms", timed)),
        applied_ms=distribution_of(times_to("applied_ms", timed)),
        playback_ms=distribution_of(times_to("playback_ms", timed)),
        total_ms=distribution_of(totals),
        within_200_ms=round(fmean(map(_is_within_goal, timed)), 4) if timed else None,
        stages=stages,
        slowest=slowest,
        most_unexplained=max(shares, default=None),
        clock_error_ms=max(errors, default=None),
        unsynchronised=len(timed) - len(errors),
        tries=sum(each.tries for each in trace.utterances),
        discarded_ms=round(sum(each.discarded_ms for each in trace.utterances), 1),
        tick_lateness_ms=distribution_of(trace.stages[Stage.STALL].values),
        budget_used_percent=distribution_of([100 * share for share in trace.budget_shares.values]),
        markers=trace.markers,
        warnings=list(trace.warnings()),
    )


def _is_within_goal(utterance: UtteranceSummary) -> bool:
    return (utterance.total_ms or 0) <= GOAL_MS and not utterance.awaited


def _path_ms(utterance: UtteranceSummary) -> dict[str, float]:
    return {stage: round(ms, 2) for stage, ms in utterance.on_path().items()}
