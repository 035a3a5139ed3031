"""`trace run`, from its clips to its reports."""

import csv
import json
import random
import signal
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from support import cli, command_line, recording, vocabulary

from holovoice import HoloVoiceError
from holovoice.reports._reader import read_trace_file
from holovoice.simulator import _clips as clips


def test_a_run_with_a_slow_network_and_two_headsets_fails_its_limit(vocabulary_file, tmp_path):
    flags = "--turns", 2, "--warmup", 1, "--headsets", 2, "--delay", 50, "--jitter", 5, "--max-p50", 100, "--json"
    done = cli("trace", "run", "--commands", vocabulary_file, "--say", "Next step.", "--output", tmp_path, *flags)
    report = json.loads(done.stdout)
    assert (done.returncode, "past the limit of 100" in done.stderr) == (3, True)
    assert report["accuracy"] == {"turns": 4, "labelled": 4, "right": 4, "wrong_commands": 0}
    assert (report["playback_ms"]["count"], report["settings"]["delay"], report["warnings"]) == (4, 50, [])
    assert report["stages"]["network_up"]["p50"] + report["stages"]["network_down"]["p50"] > 95
    assert report["most_unexplained"] < 0.02
    with (tmp_path / "utterances.csv").open(encoding="utf-8-sig") as table:
        assert sorted(row["label"] for row in csv.DictReader(table)) == ["headset 1"] * 2 + ["headset 2"] * 2
    assert json.loads((tmp_path / "trace.json").read_bytes())[-1]["name"] == "end"
    assert "Next step" not in (tmp_path / "trace.json").read_text() + (tmp_path / "report.html").read_text()
    assert cli("trace", "compare", tmp_path / "trace.json", tmp_path / "trace.json").returncode == 0


def test_labelled_recordings_are_played_to_a_running_server(server, tmp_path):
    soundfile.write(tmp_path / "a.wav", recording("Take a picture."), 16_000)
    soundfile.write(tmp_path / "b.flac", np.tile(recording("Next step.")[:, None], 2), 16_000)
    (tmp_path / "set.jsonl").write_text('{"file": "a.wav", "intent": "Photo"}\n\n{"file": "b.flac"}\n')
    flags = "--url", server.address, "--turns", 2, "--warmup", 0, "--min-accuracy", 90
    done = cli("trace", "run", tmp_path / "set.jsonl", "--output", tmp_path, *flags)
    assert "1 of 2 turns right (50.0%), 1 wrong commands" in done.stdout
    assert (done.returncode, "short of 90%" in done.stderr) == (3, True)
    assert [each.label for each in read_trace_file(tmp_path / "trace.json").utterances] == ["headset 1"] * 2


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_an_interrupted_run_reports_the_turns_so_far(server, tmp_path):
    flags = "--say", "Next step.", "--url", server.address, "--warmup", 0, "--output", tmp_path
    with subprocess.Popen(
        command_line("trace", "run", *flags), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        assert process.stderr.readline().startswith("1/20")
        process.send_signal(signal.SIGINT)
        assert "whole answer" in process.communicate()[0]
    assert process.returncode == 130
    assert sorted(each.name for each in tmp_path.iterdir()) == ["report.html", "trace.json", "utterances.csv"]


def test_the_sentences_to_say_follow_the_seed_and_cover_every_intent():
    words = vocabulary()
    first, again, other = (clips.sentences_to_say(words, random.Random(seed)) for seed in (1, 1, 2))
    assert first == again != other
    assert {source.expected[0][0] for source in clips.synthesised_sources(first, words)} == set(words.intents)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds no recording"),
        ("\n{oops", r"set.jsonl:2: not a label"),
        ('{"file": "x.wav"}', ":1: there is no file"),
    ],
)
def test_bad_labels_are_named(tmp_path, text, cause):
    (tmp_path / "set.jsonl").write_text(text)
    with pytest.raises(HoloVoiceError, match=cause):
        list(clips.recorded_sources([str(tmp_path / "set.jsonl")]))


def test_labels_for_another_vocabulary_are_refused(tmp_path):
    (tmp_path / "set.jsonl").write_text('{"file": "set.jsonl", "intent": "Brew"}')
    assert "intent 'Brew', which the vocabulary lacks" in cli("trace", "run", "set.jsonl", cwd=tmp_path).stderr


def test_the_servers_refusal_to_start_is_passed_on(tmp_path):
    done = cli("trace", "run", "--say", "Undo that.", "--otlp", "nowhere", "--output", tmp_path)
    assert (done.returncode, done.stderr.splitlines()[-1][:33]) == (1, "error: otlp: give the collector's")
