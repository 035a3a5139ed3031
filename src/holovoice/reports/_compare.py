"""Tell a regression from noise. A change must be both unlikely by chance and large enough to matter."""

import math
from collections.abc import Iterator, Sequence
from statistics import NormalDist

import msgspec
import numpy as np
from numpy.typing import NDArray

from holovoice._errors import HoloVoiceError
from holovoice.reports._reader import Trace
from holovoice.reports._report import ENDS, NOTICEABLE_MS, spent_in, times_to
from holovoice.reports._text import row
from holovoice.reports._wording import printable
from holovoice.trace._stages import sorted_stages

CHANCE = 0.01
ENOUGH = 5  # with fewer on a side, no order of the samples is that unlikely
TAIL = 0.1
_QUANTILES = 500  # stand in for a longer run, in the shift's n-by-m differences

Samples = NDArray[np.float64]


class LatencyChange(msgspec.Struct):
    before_p50: float
    after_p50: float
    before_p95: float
    after_p95: float
    shift_ms: float  # of the tail, where only that has changed
    verdict: str  # same, slower, slower_tail or faster

    @property
    def is_worse(self) -> bool:
        return self.verdict.startswith("slower")


class TraceComparison(msgspec.Struct):
    regressed: bool
    stage: str | None
    totals: dict[str, LatencyChange]
    stages: dict[str, LatencyChange]
    warnings: list[str]


def compare(before: Trace, after: Trace, tolerance_percent: float) -> TraceComparison:
    for trace in (before, after):
        if not trace.timed:
            raise HoloVoiceError(f"{trace.name} has no spoken command to compare")
    runs, tolerance = (before.timed, after.timed), tolerance_percent / 100
    samples = {end: (times_to(end, runs[0]), times_to(end, runs[1])) for end in ENDS}
    totals = {end: _change(a, b, tolerance) for end, (a, b) in samples.items() if a and b}
    names = sorted_stages({stage for run in runs for each in run for stage in each.spent_ms})
    if not _end_alike(before, after):
        # One client reported more of its side than the other, which is no slowness.
        del totals["total_ms"]
        names = [name for name in names if name not in ("network_down", "frame_wait", "playback_wait")]
    stages = {name: _change(spent_in(name, runs[0]), spent_in(name, runs[1]), tolerance) for name in names}
    worse = [name for name, change in stages.items() if change.is_worse]
    has_paid_off = any(change.verdict == "faster" for change in totals.values())
    regressed = any(change.is_worse for change in totals.values()) or (bool(worse) and not has_paid_off)
    stage = max(worse or stages, key=lambda name: stages[name].shift_ms, default=None) if regressed else None
    return TraceComparison(regressed, stage, totals, stages, list(_warnings(before, after)))


def as_text(comparison: TraceComparison) -> str:
    lines = [row("ms", ("p50 A", "p50 B", "p95 A", "p95 B", "shift"))]
    for name, change in (comparison.totals | comparison.stages).items():
        times = [f"{ms:.1f}" for ms in (change.before_p50, change.after_p50, change.before_p95, change.after_p95)]
        verdict = "" if change.verdict == "same" else change.verdict.replace("_", " ")
        lines.append(f"{row(ENDS.get(name, f'  {name}'), [*times, f'{change.shift_ms:+.1f}'])}  {verdict}".rstrip())
    ending = "B has regressed." if comparison.regressed else "No regression."
    if comparison.stage:
        change = comparison.stages[comparison.stage]
        where = " in its slowest utterances" if change.verdict == "slower_tail" else ""
        ending = f"B has regressed: {comparison.stage} takes {change.shift_ms:.0f} ms longer{where}."
    return "\n".join(map(printable, [*lines, "", ending]))


def _change(before: Sequence[float], after: Sequence[float], tolerance: float) -> LatencyChange:
    a, b = np.array(before, float), np.array(after, float)
    (a50, a95), (b50, b95) = (np.percentile(each, [50, 95]).round(2).tolist() for each in (a, b))
    shift, least = _shift(a, b), max(NOTICEABLE_MS, tolerance * a50)
    verdict = "same"
    if shift >= least and _is_above(b, a, least):
        verdict = "slower"
    elif b95 - a95 >= max(2 * NOTICEABLE_MS, 2 * tolerance * a95) and _chance_of_tail(b, a) < CHANCE:
        verdict, shift = "slower_tail", b95 - a95
    elif -shift >= least and _is_above(a, b, least):
        verdict = "faster"
    return LatencyChange(a50, b50, a95, b95, round(shift, 2), verdict)


def _shift(a: Samples, b: Samples) -> float:
    """Hodges and Lehmann's estimate: the median of all the differences."""
    a, b = (x if len(x) <= _QUANTILES else np.quantile(x, np.linspace(0, 1, _QUANTILES)) for x in (a, b))
    return float(np.median(b[:, None] - a))


def _is_above(high: Samples, low: Samples, least: float) -> bool:
    """Mann and Whitney's test, one-sided. It ignores ties, which errs on the side of noise."""
    n, m = len(high), len(low)
    if min(n, m) < ENOUGH:
        return bool(high.min() - low.max() >= least)
    low = np.sort(low)
    wins = (np.searchsorted(low, high, "left") + np.searchsorted(low, high, "right")).sum() / 2
    return NormalDist(n * m / 2, math.sqrt(n * m * (n + m + 1) / 12)).cdf(n * m - wins + 0.5) < CHANCE


def _chance_of_tail(high: Samples, low: Samples) -> float:
    """That so many of the slowest tenth of both runs are in `high` by luck: Fisher's exact test."""
    cut = np.quantile(np.concatenate([high, low]), 1 - TAIL)
    ours, n, m = int((high > cut).sum()), len(high), len(low)
    slow = ours + int((low > cut).sum())

    def log_ways(of: int, take: int) -> float:
        return math.lgamma(of + 1) - math.lgamma(take + 1) - math.lgamma(of - take + 1)

    splits = range(ours, min(slow, n) + 1)
    return sum(math.exp(log_ways(n, k) + log_ways(m, slow - k) - log_ways(n + m, slow)) for k in splits)


def _end_alike(before: Trace, after: Trace) -> bool:
    ends = ("applied_ms", "playback_ms")
    return all(bool(times_to(end, before.timed)) == bool(times_to(end, after.timed)) for end in ends)


def _warnings(before: Trace, after: Trace) -> Iterator[str]:
    yield from (*before.warnings(), *after.warnings())
    a, b = (trace.header.machine | trace.header.settings for trace in (before, after))
    for name in a | b:
        if a.get(name) != b.get(name):
            yield f"the runs differ in {name}: {a.get(name)} in A, and {b.get(name)} in B"
    if not _end_alike(before, after):
        yield "the runs' clients reported different ends, so the whole answer and the headset's stages are left out"
    shares = [len(trace.timed) / sum(not each.typed for each in trace.utterances) for trace in (before, after)]
    if abs(shares[0] - shares[1]) > 0.1:
        yield f"only commands are compared, and they are {shares[0]:.0%} of A's utterances but {shares[1]:.0%} of B's"
    if (fewest := min(len(before.timed), len(after.timed))) < ENOUGH:
        yield f"one run has only {fewest} commands, so a stage is slower only if it is so every time"
