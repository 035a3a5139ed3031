"""A row for each utterance. Columns are only ever added at the end."""

import csv
import io
import json
import re
from collections.abc import Iterator

from holovoice.reports._figures import ENDS, Judge
from holovoice.reports._reader import Trace
from holovoice.trace._format import Summary
from holovoice.trace._stages import Stage

_FIELDS = (
    *("utc", "label", "session", "utterance", "marker", "markers", "outcome", "reason", "typed"),
    *("text", "intent", "slots", "reply", "confidence", "speech_ms", *ENDS),
    *("unexplained_ms", "clock_error_ms", "tries", "discarded_ms", "applied_frame"),
)
_WORDS = ("text", "reply")

# A spreadsheet set up for another language begins a new cell at a semicolon or a tab.
_FORMULA = re.compile(r'(?:^|(?<=[;\t\r\n]))(?=[\s"]*[-=+@\uff0d\uff1d\uff0b\uff20])')
_NUMBER_OR_DATE = re.compile(r"^(?=[\W_]*\d[^a-z]*(?:e\d+|[ap]m)?$|[a-z]{3,9} \d+$|(?:true|false)$)", re.IGNORECASE)


def as_csv(trace: Trace) -> str:
    text, judge = io.StringIO(), Judge(trace)
    writer = csv.writer(text)
    writer.writerow([*_FIELDS, "blame", *(f"path_{stage}_ms" for stage in Stage)])
    writer.writerows(_cells(each, judge) for each in trace.utterances)
    return "\ufeff" + text.getvalue()  # without the mark, Excel does not read it as UTF-8


def _cells(utterance: Summary, judge: Judge) -> Iterator[object]:
    for name in _FIELDS:
        value = getattr(utterance, name)
        if isinstance(value, list | dict):
            value = json.dumps(value, ensure_ascii=False) if value else ""
        if isinstance(value, str):
            value = _FORMULA.sub("'", value)
            value = _NUMBER_OR_DATE.sub("'", value) if name in _WORDS and not value.startswith("'") else value
        yield value
    blame, path = judge.blame(utterance), utterance.on_path()
    yield _FORMULA.sub("'", blame.stage) if blame else ""
    yield from (round(path.get(stage, 0), 3) if path else "" for stage in Stage)
