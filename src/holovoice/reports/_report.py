"""Works out a trace's latency statistics. These structures are also what `--json` prints."""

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
NOTICEABLE_MS = 10
SLOWEST_COUNT = 5

# The points to which latency is measured: the field of a summary or a report, and its name for a reader.
MILESTONES = {
    "command_ms": "command sent",
    "reply_ms": "reply sent",
    "applied_ms": "command applied",
    "playback_ms": "reply playing",
    "total_ms": "whole answer",
}


class Distribution(msgspec.Struct):
    """The count, percentiles and standard deviation of a set of measurements."""

    count: int = 0
    p50: float | None = None
    p95: float | None = None
    p99: float | None = None
    jitter: float | None = None  # the standard deviation


class StageDistribution(Distribution):
    """One stage's times where it ran, and its mean time on the critical path over all commands."""

    kind: str = ""
    on_path_ms: float = 0  # the mean over all commands, so that these add up to the mean answer


class Blame(msgspec.Struct):
    """The stage that put the most avoidable time on an utterance's critical path."""

    stage: str
    ms: float  # on the critical path
    excess_ms: float  # 0 where nothing was out of the ordinary, and this is merely the longest stage


class SlowAnswer(msgspec.Struct):
    """One of a trace's slowest commands, with where its time went."""

    utc: str
    session: str
    label: str
    utterance: int
    text: str
    total_ms: float
    blame: Blame
    path_ms: dict[str, float]


class LatencyReport(msgspec.Struct, kw_only=True):
    """All the statistics of one trace, from which `trace report` makes its text, its JSON and its page."""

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
    """Finds the stage to blame for an utterance's latency, by comparing it with the medians of its own trace."""

    def __init__(self, trace: Trace) -> None:
        timed = trace.timed
        self._usual_ms = {stage.value: median(spent_in(stage, timed) or [0]) for stage in INHERENT_STAGES}

    def blame(self, utterance: UtteranceSummary) -> Blame | None:
        """None for an utterance that has no critical path."""
        path_ms = utterance.on_path()
        if not path_ms:
            return None
        excess_ms = {
            stage: min(ms, utterance.spent_ms.get(stage, ms) - self._usual_ms.get(stage, 0))
            for stage, ms in path_ms.items()
        }
        worst = max(excess_ms, key=excess_ms.__getitem__)
        if excess_ms[worst] >= NOTICEABLE_MS:
            return Blame(worst, round(path_ms[worst], 1), round(excess_ms[worst], 1))
        longest = max(path_ms, key=path_ms.__getitem__)
        return Blame(longest, round(path_ms[longest], 1), 0)


def build_report(trace: Trace) -> LatencyReport:
    timed = trace.timed
    outcomes = Counter("typed" if each.typed else each.outcome for each in trace.utterances)
    unexplained = [round(abs(each.unexplained_ms) / each.total_ms, 5) for each in trace.utterances if each.total_ms]
    clock_errors_ms = values_of("clock_error_ms", timed)
    return LatencyReport(
        utc=trace.header.utc,
        machine=trace.header.machine,
        settings=trace.header.settings,
        outcomes=dict(outcomes.most_common()),
        command_ms=distribution_of(values_of("command_ms", timed)),
        reply_ms=distribution_of(values_of("reply_ms", timed)),
        applied_ms=distribution_of(values_of("applied_ms", timed)),
        playback_ms=distribution_of(values_of("playback_ms", timed)),
        total_ms=distribution_of(values_of("total_ms", timed)),
        within_200_ms=round(fmean(map(_is_within_goal, timed)), 4) if timed else None,
        stages=_stage_distributions(timed),
        slowest=_slowest_answers(trace),
        most_unexplained=max(unexplained, default=None),
        clock_error_ms=max(clock_errors_ms, default=None),
        unsynchronised=len(timed) - len(clock_errors_ms),
        tries=sum(each.tries for each in trace.utterances),
        discarded_ms=round(sum(each.discarded_ms for each in trace.utterances), 1),
        tick_lateness_ms=distribution_of(trace.stages[Stage.STALL].values),
        budget_used_percent=distribution_of([100 * share for share in trace.budget_shares.values]),
        markers=trace.markers,
        warnings=list(trace.warnings()),
    )


def distribution_of(values: Sequence[float]) -> Distribution:
    if not len(values):
        return Distribution()
    numbers = np.asarray(values, float)
    p50, p95, p99 = np.percentile(numbers, [50, 95, 99]).round(2).tolist()
    return Distribution(len(values), p50, p95, p99, round(float(numbers.std()), 2))


def values_of(field: str, utterances: Sequence[UtteranceSummary]) -> list[float]:
    """The values of this field, in the utterances that have one."""
    return [ms for each in utterances if (ms := getattr(each, field)) is not None]


def spent_in(stage: str, utterances: Sequence[UtteranceSummary]) -> list[float]:
    """Each utterance's time in this stage, which is 0 if it did not meet it."""
    return [each.spent_ms.get(stage, 0) for each in utterances]


def spent_by_stage(utterances: Sequence[UtteranceSummary]) -> dict[str, list[float]]:
    """Each stage's times, in the utterances that met it."""
    stages = sorted_stages({stage for each in utterances for stage in each.spent_ms})
    return {stage: [each.spent_ms[stage] for each in utterances if stage in each.spent_ms] for stage in stages}


def _stage_distributions(timed: Sequence[UtteranceSummary]) -> dict[str, StageDistribution]:
    paths = [each.on_path() for each in timed]
    return {
        stage: StageDistribution(
            **msgspec.structs.asdict(distribution_of(times)),
            kind=stage_kind(stage),
            on_path_ms=round(fmean(path.get(stage, 0) for path in paths), 2),
        )
        for stage, times in spent_by_stage(timed).items()
    }


def _slowest_answers(trace: Trace) -> list[SlowAnswer]:
    analyser = BlameAnalyser(trace)
    slowest_first = sorted(trace.timed, key=lambda each: -(each.total_ms or 0))
    return [
        SlowAnswer(
            utc=each.utc,
            session=each.session,
            label=each.label,
            utterance=each.utterance,
            text=each.text,
            total_ms=each.total_ms or 0,
            blame=blame,
            path_ms={stage: round(ms, 2) for stage, ms in each.on_path().items()},
        )
        for each in slowest_first[:SLOWEST_COUNT]
        if (blame := analyser.blame(each))
    ]


def _is_within_goal(utterance: UtteranceSummary) -> bool:
    return (utterance.total_ms or 0) <= GOAL_MS and not utterance.awaited
