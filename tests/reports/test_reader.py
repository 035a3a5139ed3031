"""Reading traces that are whole, cut short or damaged."""

import io
import random
from pathlib import Path

import pytest

from holovoice import HoloVoiceError
from holovoice.reports._csv import as_csv
from holovoice.reports._html import as_html
from holovoice.reports._reader import MAX_LINE_BYTES, read_trace, read_trace_file
from holovoice.reports._report import build_report
from holovoice.reports._text import as_text

STORED = Path(__file__).with_name("format-1.json").read_bytes()


def read_bytes_as_trace(data):
    return read_trace(io.BytesIO(data), "a.json")


@pytest.mark.parametrize("data", [STORED, STORED.replace(b"\n", b"\r\n"), b"\xef\xbb\xbf" + STORED])
def test_a_stored_trace_of_format_1_opens_whole(data):
    trace = read_bytes_as_trace(data)
    command, rejection = trace.utterances
    assert (command.text, command.command_ms, command.reply_ms, len(command.path)) == (
        "Next step.",
        141.384,
        221.384,
        21,
    )
    assert (rejection.outcome, rejection.reason, rejection.label) == ("rejected", "no_match", "P1")
    assert ([each.text for each in trace.markers], len(trace.stages["stall"].values)) == (["task 1"], 2)
    assert list(trace.warnings()) == ["a.json lacks 3 events, which its server could not write"]


def test_a_trace_that_is_cut_anywhere_keeps_its_whole_lines():
    for size in range(STORED.index(b",\n"), len(STORED) - 5, 37):
        trace = read_bytes_as_trace(STORED[:size])
        whole = STORED[: STORED.rfind(b"\n", 0, size + 2)]
        assert (len(trace.utterances), trace.damaged) == (whole.count(b'"name":"utterance"'), 0)
        assert "has no ending" in next(trace.warnings())


@pytest.mark.parametrize("seed", range(4))
def test_damage_gives_a_report_or_a_clear_error(seed):
    rng = random.Random(seed)
    reported = 0
    for _ in range(100):
        data = bytearray(STORED)
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(data))
            data[at : at + rng.randint(0, 2)] = rng.choice([b"", b"9" * 9, b"-", b"e9", b"\n", b"\xff", b"0", b"["])
        try:
            trace = read_bytes_as_trace(bytes(data))
        except HoloVoiceError as error:
            assert "a.json" in str(error)
            continue
        report = build_report(trace)
        assert as_text(report) and as_csv(trace) and as_html(trace, report)
        reported += 1
    assert reported > 70


def test_an_endless_line_and_deep_nesting_are_damage():
    lines = STORED.splitlines(keepends=True)
    trace = read_bytes_as_trace(
        b"".join([*lines[:3], b"x" * MAX_LINE_BYTES, b"\n", b'{"args":' * 50_000, b"\n", *lines[3:]])
    )
    assert (len(trace.utterances), trace.damaged) == (2, 2)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"RIFF\xff\xfe" * 1000, "is not a HoloVoice trace"),
        (b'{"traceEvents": []}', "is not a HoloVoice trace"),
        (b'[\n{"name":"a","ph":"i","ts":0,"pid":1}\n]', "is not a HoloVoice trace"),
        (STORED[:60], "header is damaged or cut short"),
        (STORED.replace(b'"format":1', b'"format":2'), "format 2, and needs a later release"),
    ],
)
def test_what_cannot_be_read_is_named(data, cause):
    with pytest.raises(HoloVoiceError, match=cause):
        read_bytes_as_trace(data)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(HoloVoiceError, match=r"none\.json: No such file"):
        read_trace_file(tmp_path / "none.json")
