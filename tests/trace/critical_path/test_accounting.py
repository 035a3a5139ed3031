"""Every millisecond is accounted for, and a delay is blamed on its cause. All on virtual time."""

from functools import cache
from itertools import pairwise

import pytest
from simulation import World

from holovoice.reports._compare import compare
from holovoice.reports._report import build_report
from holovoice.trace._events import UTTERANCE_INSTANTS, encode_events

SAID = ("Show the engine.",) * 6
STAGES = (
    *("network_up", "inbox", "ring_write", "front_end", "queue", "budget", "log_mel", "encoder", "decoder", "scoring"),
    *("handoff", "decision", "handler", "synthesis", "vocoder", "pause", "stall", "tick", "send", "network_down"),
    "playback_wait",
)
MIXED = ("Next step.", "Move left.", "What time is it?", "Take a picture.", "Show the fuel pump.")


@cache
def world(said=SAID, **options):
    return World(*said, **options)


def options_for(stage):
    return {"said": ("Take a picture.",) * 6, "handled": ("Photo",)} if stage == "handler" else {}


@pytest.mark.parametrize("stage", STAGES)
def test_one_delay_is_blamed_on_its_stage(stage):
    report = build_report(world(slow=stage, when=(4,), **options_for(stage)).trace())
    slowest = report.slowest[0]
    assert (slowest.utterance, slowest.blame.stage) == (4, stage)
    assert 35 < slowest.blame.excess_ms < 60
    assert report.most_unexplained < 0.02


@pytest.mark.parametrize("stage", [*STAGES, "frame_wait"])
def test_a_steady_delay_is_named_by_comparison(stage):
    before, after = world(**options_for(stage)), world(slow=stage, when=range(1, 7), seed=1, **options_for(stage))
    comparison = compare(before.trace(), after.trace(), 10)
    assert (comparison.regressed, comparison.stage) == (True, stage)
    assert not compare(after.trace(), before.trace(), 10).regressed


def test_another_seed_is_no_regression():
    assert not compare(world().trace(), world(seed=1).trace(), 10).regressed


def test_a_silent_command_is_timed_to_the_frame_that_applied_it():
    trace = world(("Take a picture.",) * 3, slow="frame_wait", when=(2,)).trace()
    assert [(each.reply_ms, each.total_ms == each.applied_ms) for each in trace.timed] == [(None, True)] * 3
    assert build_report(trace).slowest[0].blame.stage == "frame_wait"


def test_a_long_hitch_on_the_headset_is_timed_and_a_report_that_never_comes_is_marked_as_awaited():
    said = ("Take a picture.",) * 2
    assert world(said, slow="frame_wait", when=(2,), delay_us=3_000_000).trace().timed[1].on_path()["frame_wait"] > 3000
    trace = world((*said, 16), slow="frame_wait", when=(2,), delay_us=20_000_000).trace()
    assert [each.awaited for each in trace.timed] == ["", "applied"]
    assert build_report(trace).within_200_ms == 0.5
    assert "1 answers still lacked their `applied`" in next(trace.warnings())


def test_a_dump_shows_a_handler_that_has_not_returned():
    hung = world(("Take a picture.", 2), slow="handler", when=(1,), handled=("Photo",), delay_us=10**8)
    latest = hung.previews[-1]
    assert (latest.awaited, latest.path[-1].stage, latest.unexplained_ms) == ("handler", "handler", 0)
    assert latest.total_ms > 3000


def test_the_path_runs_unbroken_from_the_end_of_speech_to_the_answer():
    utterances = world(MIXED).trace().utterances
    assert [each.outcome for each in utterances] == ["command", "command", "rejected", "command", "command"]
    for each in utterances:
        assert (each.path[0].start_ms, each.path[-1].end_ms) == (0, each.total_ms)
        assert all(a.end_ms == b.start_ms for a, b in pairwise(each.path))
    assert utterances[1].on_path()["hold"] > 0.8 * utterances[1].total_ms


def test_speculation_that_was_thrown_away_is_shown_as_such():
    held = world(MIXED).trace().utterances[1]
    thrown = [each for each in held.beside if each.discarded]
    assert {"encoder", "decoder"} <= {each.stage for each in thrown}
    assert held.discarded_ms == pytest.approx(sum(each.ms for each in thrown), rel=0.02)
    assert "decoder" in {each.stage for each in held.beside if not each.discarded}


def test_every_instant_carries_its_utterances_activity():
    events = world().events
    activity = world().trace().utterances[0].activity
    names = {event.name for event in events if isinstance(event.args, dict) and event.args.get("activity") == activity}
    assert {*UTTERANCE_INSTANTS, "ring_write", "front_end", "tick", "log_mel", "encoder", "decoder"} <= names


def test_spans_on_a_track_nest_as_perfetto_needs():
    open_ends = {}
    for event in sorted((each for each in world(MIXED).events if each.dur), key=lambda each: (each.ts, -each.dur)):
        ends = [end for end in open_ends.get((event.pid, event.tid), []) if end > event.ts]
        assert all(event.ts + event.dur <= end for end in ends), event
        open_ends[event.pid, event.tid] = [*ends, event.ts + event.dur]


def test_a_client_that_reports_nothing_is_traced_up_to_sent():
    for each in world(reports=False, offset_us=10**12).trace().timed:
        assert (each.applied_ms, each.playback_ms, each.clock_error_ms) == (None, None, None)
        assert (each.total_ms, each.unexplained_ms) == (each.reply_ms, 0)
        assert not {segment.stage for segment in each.path} & {"network_down", "frame_wait", "playback_wait"}


@pytest.mark.parametrize(("offset_us", "drift"), [(7 * 3600 * 10**6, 100e-6), (-5 * 3600 * 10**6, -100e-6)])
def test_a_clock_that_is_hours_off_and_drifts_lines_up(offset_us, drift):
    skewed = world(offset_us=offset_us, drift=drift)
    for found, true in zip(skewed.trace().timed, world().trace().timed, strict=True):
        error_ms = abs(found.speech_end_us / 1000 + found.applied_ms - skewed.applied_at[found.utterance] / 1000)
        assert error_ms <= found.clock_error_ms < 2
        assert abs(found.speech_end_us - true.speech_end_us) < 2000


def test_words_are_kept_only_on_request():
    words = [b"fuel pump", b"Show", b"What time", b"Here is"]
    assert [each for each in words if each in encode_events(world(MIXED).events)] == []
    assert [each for each in words if each in encode_events(world(MIXED, words=True).events)] == words
