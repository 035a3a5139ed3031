"""A row for each utterance. Columns are only ever added at the end."""

import csv
import io
import json
import re
from bisect import bisect_right
from collections.abc import Iterator

from holovoice.reports._reader import Trace, TraceMarker
from holovoice.reports._report import ENDS, BlameAnalyser
from holovoice.trace._format import UtteranceSummary
from holovoice.trace._stages import Stage

_FIELDS = (
    *("utc", "label", "session", "utterance", "marker", "markers", "outcome", "reason", "typed"),
    *("text", "intent", "slots", "reply", "confidence", "speech_ms", *ENDS),
    *("awaited", "unexplained_ms", "clock_error_ms", "tries", "discarded_ms", "applied_frame"),
)
_TEXTS = ("label", "session", "marker", "text", "reply")

# A spreadsheet set up for another language begins a new cell at a semicolon or a tab.
_FORMULA = re.compile(r'(?:^|(?<=[;\t\r\n]))(?=[\s"]*[-=+@\uff0d\uff1d\uff0b\uff20])')
_DATE = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]* \d+"
_NUMBER_OR_DATE = re.compile(r"[\W_]*\d[^a-z]*(e\d+|[ap]m)?|true|false|" + _DATE, re.IGNORECASE)


def as_csv(trace: Trace) -> str:
    text, judge = io.StringIO(), BlameAnalyser(trace)
    writer = csv.writer(text)
    writer.writerow([*_FIELDS, "blame", *(f"path_{stage}_ms" for stage in Stage), "marker_utc", "final_markers"])
    markers: dict[str, list[TraceMarker]] = {}
    for marker in trace.markers:
        markers.setdefault(marker.session, []).append(marker)
    last = {each.session: each for each in trace.utterances}
    for each in trace.utterances:
        writer.writerow(
            [*_cells(each, judge), *_marked(each, markers.get(each.session, []), each is last[each.session])]
        )
    return "\ufeff" + text.getvalue()  # without the mark, Excel does not read it as UTF-8


def _as_text(value: object, *, is_free: bool = False) -> object:
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False) if value else ""
    if not isinstance(value, str):
        return value
    guarded = _FORMULA.sub("'", value)
    return f"'{guarded}" if is_free and not guarded.startswith("'") and _NUMBER_OR_DATE.fullmatch(value) else guarded


def _marked(utterance: UtteranceSummary, markers: list[TraceMarker], is_last: bool) -> Iterator[object]:
    count = bisect_right(markers, utterance.utc, key=lambda each: each.utc)
    nearby = (each for each in markers[max(0, count - 1) : count + 1] if each.text == utterance.marker)
    yield _as_text(next((each.utc for each in nearby), ""))
    yield _as_text([each.text for each in markers[count:] if is_last and each.text not in utterance.markers])


def _cells(utterance: UtteranceSummary, judge: BlameAnalyser) -> Iterator[object]:
    yield from (_as_text(getattr(utterance, name), is_free=name in _TEXTS) for name in _FIELDS)
    blame, path = judge.blame(utterance), utterance.on_path()
    yield _as_text(blame.stage) if blame else ""
    yield from (round(path.get(stage, 0), 3) if path else "" for stage in Stage)
