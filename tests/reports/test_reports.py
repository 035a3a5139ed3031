import csv
import io
from html.parser import HTMLParser

import numpy as np
import pytest

from holovoice import HoloVoiceError
from holovoice.reports import _html
from holovoice.reports._compare import compare
from holovoice.reports._csv import as_csv
from holovoice.reports._heat_map import heat_map
from holovoice.reports._html import as_html
from holovoice.reports._reader import Trace, TraceMarker
from holovoice.reports._report import build_report
from holovoice.reports._text import as_text
from holovoice.trace._format import StoredSpan, TraceHeader, UtteranceSummary


def utterance(number=1, outcome="command", stages=None, **fields):
    stages, path, total = stages or {"hold": 96}, [], 0
    for stage, ms in stages.items():
        path.append(StoredSpan(stage, total, total := total + ms))
    known = {"activity": "", "session": "s", "utc": "2030-01-02T03:04:05.678Z", "speech_end_us": number * 3_000_000}
    times = {"command_ms": total, "total_ms": total, "path": path, "spent_ms": stages, "frame_ms": 16.667}
    return UtteranceSummary(**known | times | fields, utterance=number, outcome=outcome)


def trace_of(utterances, **settings):
    return Trace("a.json", TraceHeader(settings=settings), 0, list(utterances), is_closed=True)


def noisy_run(seed, count=30, encoder=0.0, slow_share=0.0):
    """Like a real one: a third are held, and the machine's speed differs from run to run."""
    rng = np.random.default_rng(seed)
    speed = rng.uniform(0.95, 1.05)

    def stages(number):
        return {
            "hold": rng.choice([96, 96, 450]) + rng.uniform(0, 16),
            "encoder": speed * rng.lognormal(3.5, 0.2) + encoder,
            "decoder": speed * rng.lognormal(4, 0.3),
            "stall": rng.exponential(0.5) + 150 * (number < slow_share * count),
            "tick_wait": rng.uniform(0, 16.7),
        }

    return trace_of(utterance(number, stages=stages(number)) for number in range(count))


def rows(trace):
    return list(csv.DictReader(io.StringIO(as_csv(trace).removeprefix("\ufeff"), newline="")))


def test_percentiles_and_the_share_count_spoken_commands_only():
    commands = [utterance(i, stages={"hold": 4 * i}, reply_ms=4 * i if i > 50 else None) for i in range(1, 101)]
    figures = build_report(trace_of([*commands, utterance(outcome="rejected"), utterance(typed=True)]))
    whole = figures.total_ms
    assert (whole.count, whole.p50, whole.p95, whole.p99, whole.jitter) == (100, 202, 380.2, 396.04, 115.46)
    assert (figures.reply_ms.count, figures.within_200_ms) == (50, 0.5)
    assert figures.outcomes == {"command": 100, "rejected": 1, "typed": 1}
    assert [each.utterance for each in figures.slowest] == [100, 99, 98, 97, 96]


def test_a_long_stage_that_is_always_long_is_not_to_blame():
    usual = [utterance(i, stages={"hold": 400, "queue": 1}) for i in range(5)]
    slowest, next_slowest, *_ = build_report(trace_of([*usual, utterance(stages={"hold": 400, "queue": 51})])).slowest
    assert (slowest.blame.stage, slowest.blame.excess_ms) == ("queue", 51)
    assert (next_slowest.blame.stage, next_slowest.blame.excess_ms) == ("hold", 0)


def test_a_trace_with_no_commands_still_has_a_report():
    for trace in (trace_of([]), trace_of([utterance(outcome="abandoned", total_ms=None, path=[])])):
        assert "no spoken command" in as_text(build_report(trace))
        assert "no spoken command" in as_html(trace, build_report(trace))
        with pytest.raises(HoloVoiceError, match="no spoken command"):
            compare(trace, noisy_run(0), 10)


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


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_a_clients_text_stays_text_on_the_page_and_in_the_terminal():
    hostile = '"><script src=x>\x1b[2J'
    fields = dict.fromkeys(("text", "label", "marker", "reply", "reason"), hostile)
    trace = trace_of([utterance(stages={hostile: 50}, **fields)], model=hostile)
    trace.markers.append(TraceMarker(hostile, hostile, hostile))
    page = Page(as_html(trace, build_report(trace)))
    assert hostile in page.text
    assert not [tag for tag, attributes in page.tags if tag == "script" or attributes.keys() & {"src", "href"}]
    assert "\x1b" not in as_text(build_report(trace))


def test_each_utterance_has_a_waterfall_up_to_a_stated_limit(monkeypatch):
    def page():
        return Page(as_html(trace := noisy_run(0, 8), build_report(trace)))

    assert sum(tag == "details" for tag, _ in page().tags) == 1 + 8
    monkeypatch.setattr(_html, "MOST_WATERFALLS", 3)
    assert sum(tag == "details" for tag, _ in page().tags) == 1 + 3
    assert "the slowest 3 of 8" in page().text


def test_a_late_tick_heats_its_own_cell():
    trace = trace_of([])
    for frame in range(600):
        trace.stages["stall"].add(frame * 16_667, 30.5 if frame == 200 else 0.5)
    page = Page(heat_map(trace))
    paths = {attributes["class"]: attributes["d"] for tag, attributes in page.tags if tag == "path"}
    assert paths == {"heat0": "M0 0H33v13H0zM34 0H100v13H34z", "heat5": "M33 0H34v13H33z"}
    assert "stall: 30.0 ms above its median, at 0:03.3" in page.text


def test_noise_is_seldom_taken_for_a_regression():
    assert sum(compare(noisy_run(seed), noisy_run(seed + 1000), 10).regressed for seed in range(200)) <= 6


def test_a_slower_stage_is_named_through_the_noise():
    found = [compare(noisy_run(seed), noisy_run(seed + 1000, encoder=50), 10).stage for seed in range(100)]
    assert found.count("encoder") >= 97


def test_a_stall_in_one_answer_of_ten_is_a_regression_of_the_tail():
    comparison = compare(noisy_run(0, 200), noisy_run(1, 200, slow_share=0.1), 10)
    assert (comparison.stage, comparison.stages["stall"].verdict) == ("stall", "slower_tail")


def test_a_slower_stage_that_buys_a_faster_answer_passes():
    before = trace_of(utterance(i, stages={"hold": 300 + i, "encoder": 30}) for i in range(10))
    after = trace_of(utterance(i, stages={"hold": 100 + i, "encoder": 60}) for i in range(10))
    assert not compare(before, after, 10).regressed
    assert compare(after, before, 10).stage == "hold"
    assert not compare(after, before, 250).regressed


def test_comparison_warns_of_other_settings_and_of_few_commands():
    before, after = trace_of([utterance()], model="base"), trace_of([utterance(stages={"hold": 150})], model="small")
    comparison = compare(before, after, 10)
    assert comparison.stage == "hold"
    assert "differ in model: base in A, and small in B" in comparison.warnings[0]
    assert "only 1 commands" in comparison.warnings[1]
