"""A trace's statistics, and the blame for a slow answer."""

import pytest
from trace_builders import noisy_run, trace_of, utterance

from holovoice import HoloVoiceError
from holovoice.reports._compare import compare
from holovoice.reports._html import as_html
from holovoice.reports._report import build_report
from holovoice.reports._text import as_text


def test_percentiles_and_the_share_count_spoken_commands_only():
    commands = [utterance(i, stages={"hold": 4 * i}, reply_ms=4 * i if i > 50 else None) for i in range(1, 101)]
    report = build_report(trace_of([*commands, utterance(outcome="rejected"), utterance(typed=True)]))
    whole = report.total_ms
    assert (whole.count, whole.p50, whole.p95, whole.p99, whole.jitter) == (100, 202, 380.2, 396.04, 115.46)
    assert (report.reply_ms.count, report.within_200_ms) == (50, 0.5)
    assert report.outcomes == {"command": 100, "rejected": 1, "typed": 1}
    assert [each.utterance for each in report.slowest] == [100, 99, 98, 97, 96]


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
