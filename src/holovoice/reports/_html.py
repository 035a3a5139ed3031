"""The report as one page, which loads nothing and runs no script."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from importlib.resources import files

from holovoice.reports import _wording as wording
from holovoice.reports._heat_map import LEVELS_MS, heat_map
from holovoice.reports._reader import Trace
from holovoice.reports._report import ENDS, GOAL_MS, BlameAnalyser, LatencyReport, times_to
from holovoice.reports._svg import axis, rect, round_step, svg, text
from holovoice.reports._waterfall import strip, waterfall
from holovoice.reports._wording import SPREAD_COLUMNS, cells
from holovoice.trace._format import UtteranceSummary
from holovoice.trace._stages import STAGE_DESCRIPTIONS

MOST_WATERFALLS = 2000

_KEY = {
    "hold": "listening on",
    "inference": "inference",
    "work": "other work",
    "wait": "waiting in the server",
    "network": "network",
    "headset": "waiting on the headset",
    "inference beside": "off the critical path",
    "discarded": "thrown away",
}
_HATCH = (
    '<svg width="0" height="0"><pattern id="hatch" width="4" height="4" patternUnits="userSpaceOnUse" '
    'patternTransform="rotate(45)"><rect width="1.5" height="4" class="ink"/></pattern></svg>'
)


def as_html(trace: Trace, figures: LatencyReport) -> str:
    style = files("holovoice.reports").joinpath("page.css").read_text(encoding="utf-8")
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
        f"<title>HoloVoice latency: {escape(trace.name)}</title><style>{style}</style>{_HATCH}\n"
        + "\n".join(_body(trace, figures))
        + "\n</html>\n"
    )


def _body(trace: Trace, figures: LatencyReport) -> Iterator[str]:
    yield "<h1>HoloVoice latency</h1>"
    yield _paragraph(f"{trace.name}. {wording.setting(figures)}. {wording.outcomes(figures)}.")
    yield from (_paragraph(f"{warning}.", "warning") for warning in figures.warnings)
    if figures.total_ms.count:
        ends = ([name, *cells(each)] for end, name in ENDS.items() if (each := getattr(figures, end)).count)
        yield f'<div class="pair"><div>{_table(["ms from the end of speech", *SPREAD_COLUMNS], ends, "numbers")}'
        yield _paragraph(wording.within_goal(figures))
        yield f"</div>{_distribution(times_to('total_ms', trace.timed))}</div>"
    else:
        yield _paragraph(wording.NOTHING_TO_TIME)
    judge = BlameAnalyser(trace)
    ranked = sorted(trace.utterances, key=lambda each: (not each.is_timed, -(each.total_ms or 0)))
    drawn = sorted(ranked[:MOST_WATERFALLS], key=lambda each: each.speech_end_us)
    longest_ms = (ranked[0].total_ms or 0) if ranked else 0
    key = _key(_KEY.items())
    if figures.total_ms.count:
        yield f"<h2>The slowest answer</h2>{_utterance(ranked[0], judge, longest_ms, is_open=True)}{key}"
    yield "<h2>Jitter</h2>"
    yield heat_map(trace)
    yield _key([("heat0", "steady"), *((f"heat{i}", f"{ms} ms") for i, ms in enumerate(LEVELS_MS, 1))])
    meaning = "Each cell is 100 ms, and shows how far a stage rose above its median. A long trace scrolls sideways."
    yield _paragraph(f"{meaning} 0:00 is {figures.utc}.")
    yield from _stages(figures)
    yield f"<h2>Every utterance</h2>{key}"
    if len(drawn) < len(ranked):
        yield _paragraph(f"These are the slowest {len(drawn)} of {len(ranked)}. The CSV has them all.", "warning")
    yield from (_utterance(each, judge, longest_ms) for each in drawn)
    if figures.markers:
        markers = ([each.utc, each.label or each.session, each.text] for each in figures.markers)
        yield f"<h2>Markers</h2>{_table(['UTC', 'client', 'marker'], markers)}"
    facts = ([name, str(value)] for name, value in (figures.machine | figures.settings).items() if value is not None)
    yield f"<h2>This run</h2>{_table(['setting', 'value'], facts)}"


def _stages(figures: LatencyReport) -> Iterator[str]:
    yield "<h2>Stages</h2>"
    columns = ["ms", *SPREAD_COLUMNS, "on path", "kind", "meaning"]
    rows = (
        [name, *cells(stage), f"{stage.on_path_ms:.1f}", stage.kind, STAGE_DESCRIPTIONS.get(name, "")]
        for name, stage in figures.stages.items()
    )
    yield _table(columns, rows, "numbers stages")
    yield _paragraph(" ".join(wording.remarks(figures)))


def _distribution(totals: Sequence[float]) -> str:
    step = round_step(max(GOAL_MS * 1.2, *totals) / 60)
    last = (max(GOAL_MS * 1.2, *totals) // step + 1) * step
    counts = Counter(int(max(ms, 0) // step) for ms in totals)
    tallest, floor = max(counts.values()), 130

    def x(ms: float) -> float:
        return 30 + ms / last * 500

    def parts() -> Iterator[str]:
        for number, count in counts.items():
            height, low = max(1, round(count / tallest * 110)), number * step
            title = f"{count} from {low:.0f} to {low + step:.0f} ms"
            yield rect(x(low), floor - height, x(step) - x(0) - 1, height, "inference", title)
        yield rect(x(0), floor, 500, 1, "ink") + rect(x(GOAL_MS), 14, 1, floor - 14, "ink")
        yield text(x(0), 10, "Whole answers") + text(x(0) - 6, floor - 104, str(tallest), "faint end")
        yield text(x(GOAL_MS) + 4, 24, f"{GOAL_MS} ms", "faint")
        yield from axis(0, last, x, floor + 15, "ms")

    return svg(560, floor + 20, parts(), "The distribution of latency")


def _utterance(utterance: UtteranceSummary, judge: BlameAnalyser, longest_ms: float, *, is_open: bool = False) -> str:
    blame, total = judge.blame(utterance), utterance.total_ms
    outcome = " ".join(["typed" * utterance.typed, utterance.outcome, utterance.reason])
    verdict = wording.blamed(blame) if blame and utterance.is_timed else outcome
    facts = [
        utterance.utc,
        f"{utterance.label or utterance.session}, utterance {utterance.utterance}",
        *([f"marker: {utterance.marker}"] if utterance.marker else []),
        *([f"reply: {utterance.reply}"] if utterance.reply else []),
        f"recognition tried {utterance.tries} times, {utterance.discarded_ms:.0f} ms thrown away",
    ]
    return (
        f"<details{' open' * is_open}><summary><b>{'' if total is None else f'{total:.0f} ms'}</b>"
        f"<span>{escape(utterance.text or utterance.utc[11:])}</span>{strip(utterance, longest_ms)}"
        f"<span>{escape(verdict)}</span></summary>{waterfall(utterance)}{_paragraph(' · '.join(facts))}</details>"
    )


def _key(entries: Iterable[tuple[str, str]]) -> str:
    swatches = (svg(14, 10, [rect(0, 0, 14, 10, style)], name, stretches=False) + name for style, name in entries)
    return f'<p class="key">{"".join(f"<span>{each}</span>" for each in swatches)}</p>'


def _paragraph(words: str, style: str = "") -> str:
    return f'<p class="{style}">{escape(words)}</p>'


def _table(columns: Sequence[str], rows: Iterable[Sequence[str]], style: str = "") -> str:
    head = "".join(f"<th>{escape(name)}</th>" for name in columns)
    body = "".join(f"<tr>{''.join(f'<td>{escape(cell)}</td>' for cell in row)}</tr>" for row in rows)
    return f'<table class="{style}"><tr>{head}</tr>{body}</table>'
