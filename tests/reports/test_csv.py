"""The table of utterances, and how a spreadsheet reads it."""

import csv
import io

import pytest
from trace_builders import trace_of, utterance

from holovoice.reports._csv import as_csv
from holovoice.reports._reader import TraceMarker


def rows(trace):
    return list(csv.DictReader(io.StringIO(as_csv(trace).removeprefix("\ufeff"), newline="")))


def test_the_table_has_rejections_labels_and_markers():
    first, second = rows(
        trace_of([utterance(label="P07", markers=["a", "b"], marker="b"), utterance(2, "rejected", reason="no_match")])
    )
    assert (first["utc"], first["label"], first["markers"]) == ("2030-01-02T03:04:05.678Z", "P07", '["a", "b"]')
    assert (second["outcome"], second["reason"], second["path_hold_ms"]) == ("rejected", "no_match", "96")


def test_a_markers_time_and_those_after_the_last_utterance_are_in_the_table():
    trace = trace_of([utterance(label="007", marker="task 1", markers=["task 1"])])
    trace.markers += [
        TraceMarker("2030-01-02T03:04:00.000Z", "task 1", "s"),
        TraceMarker("2030-01-02T03:05:00.000Z", "end", "s"),
    ]
    (row,) = rows(trace)
    assert (row["label"], row["marker"], row["final_markers"]) == ("'007", "task 1", '["end"]')
    assert row["marker_utc"] == "2030-01-02T03:04:00.000Z"


@pytest.mark.parametrize("said", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "007", "1/2", "1e5", "March 5", "true"])
def test_what_was_said_stays_text_in_a_spreadsheet(said):
    assert rows(trace_of([utterance(text=said)]))[0]["text"] == f"'{said}"


def test_plain_words_are_left_as_they_are_and_a_formula_cannot_follow_a_semicolon():
    (row,) = rows(trace_of([utterance(text='Zoom, "über" 20\nplease', label="x;=1+1", marker="=A1", reply="2 left")]))
    assert [row[name] for name in ("text", "label", "marker", "reply")] == [
        *('Zoom, "über" 20\nplease', "x;'=1+1", "'=A1", "2 left")
    ]
