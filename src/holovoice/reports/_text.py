"""The report for a terminal."""

from collections.abc import Iterator, Sequence

from holovoice.reports import _wording as wording
from holovoice.reports._report import ENDS, LatencyReport, SlowAnswer
from holovoice.reports._wording import SPREAD_COLUMNS, cells, printable

_LONGEST_STAGES = 4


def as_text(figures: LatencyReport) -> str:
    return "\n".join(map(printable, _lines(figures)))


def row(name: str, values: Sequence[str]) -> str:
    return (f"{name:<26}" + "".join(f"{value:>9}" for value in values)).rstrip()


def _lines(figures: LatencyReport) -> Iterator[str]:
    yield from (wording.setting(figures), wording.outcomes(figures), "")
    if figures.total_ms.count:
        yield row("ms from the end of speech", SPREAD_COLUMNS)
        for end, name in ENDS.items():
            if (spread := getattr(figures, end)).count:
                yield row(f"  {name}", cells(spread))
        yield from (wording.within_goal(figures), "", row("ms in each stage", (*SPREAD_COLUMNS, "on path")))
        for name, stage in figures.stages.items():
            yield row(f"  {name:<16}{stage.kind}", [*cells(stage), f"{stage.on_path_ms:.1f}"])
        yield from ("", "The slowest")
        for slow in figures.slowest:
            yield from _slow(slow)
    else:
        yield wording.NOTHING_TO_TIME
    yield from ("", *wording.remarks(figures))


def _slow(slow: SlowAnswer) -> Iterator[str]:
    said = f' "{slow.text}"' if slow.text else ""
    longest = sorted(slow.path_ms.items(), key=lambda each: -each[1])[:_LONGEST_STAGES]
    yield f"{slow.total_ms:6.0f} ms  {wording.blamed(slow.blame)} ({', '.join(f'{s} {ms:.0f}' for s, ms in longest)})"
    yield f"{'':11}{slow.utc}, {slow.label or slow.session}, utterance {slow.utterance}{said}"
