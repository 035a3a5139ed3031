"""Events as ETW gets them, and recording them with Windows Performance Recorder."""

import json
import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import msgspec
import pytest
from simulation import World

from holovoice import HoloVoiceError
from holovoice.trace._events import UTTERANCE_INSTANTS, EtwKeyword
from holovoice.trace._wpr import PROFILE, find_wpr, recording_etw

WINDOWS_PYTHON = sys.executable if sys.platform == "win32" else os.environ.get("HOLOVOICE_WINDOWS_PYTHON")
PROVIDERS = {each.get("Id"): each.get("Name") for each in ElementTree.parse(PROFILE).iter("EventProvider")}


@pytest.mark.skipif(not WINDOWS_PYTHON, reason="needs Windows, or HOLOVOICE_WINDOWS_PYTHON from .ci/windows-python")
def test_events_reach_etw_with_their_levels_keywords_opcodes_and_activity(tmp_path):
    world = World("Next step.")
    (tmp_path / "events.json").write_bytes(msgspec.json.encode(world.events))
    command = [WINDOWS_PYTHON, Path(__file__).with_name("etw_probe.py"), tmp_path / "events.json"]
    found = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    assert (found["guid"], found["is_open"]) == (PROVIDERS["HoloVoiceProvider"], True)
    assert {status for *_, status in found["written"]} == {0}

    (summary,) = world.trace().utterances
    ours = [tuple(each[:5]) for each in found["written"] if each[5] == summary.activity]
    assert {*UTTERANCE_INSTANTS, "log_mel", "encoder", "decoder"} <= {name for name, *_ in ours}
    assert ("utterance", 4, 2, EtwKeyword.UTTERANCE, summary.speech_end_us + round(summary.total_ms * 1000)) in ours
    ticks = [tuple(each[1:4]) for each in found["written"] if each[0] == "tick" and not each[5]]
    assert ticks == [(5, 1, EtwKeyword.FRAME), (5, 2, EtwKeyword.FRAME)] * (len(ticks) // 2) != []


def test_the_profile_uses_every_provider_and_collector_that_it_defines():
    profile = ElementTree.parse(PROFILE)
    for kind in ("EventProvider", "SystemProvider", "EventCollector", "SystemCollector"):
        used = {each.get("Value") for each in profile.iter(f"{kind}Id")}
        assert used == {each.get("Id") for each in profile.iter(kind)} != set()


@pytest.fixture
def wpr(tmp_path):
    """A stand-in, which notes its arguments and fails where there is a `wpr.refuse` beside it."""
    script = '#!/bin/sh\necho "$@" >> "$0.log"\n[ ! -e "$0.refuse" ] || { echo Access is denied.; exit 5; }\n'
    (tmp_path / "wpr").write_text(script)
    (tmp_path / "wpr").chmod(0o755)
    return tmp_path / "wpr"


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for wpr is a shell script")
def test_wpr_is_stopped_however_the_run_ends_and_its_refusal_is_explained(wpr, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(KeyboardInterrupt), recording_etw(find_wpr(), tmp_path / "a.etl"):
        raise KeyboardInterrupt
    assert (tmp_path / "wpr.log").read_text().splitlines() == [
        f"-start {PROFILE}!HoloVoice -filemode -instancename HoloVoice",
        f"-stop {tmp_path / 'a.etl'} -instancename HoloVoice",
    ]
    (tmp_path / "wpr.refuse").touch()
    with pytest.raises(HoloVoiceError, match=r"administrator.*Access is denied"), recording_etw(wpr, tmp_path):
        pass
    wpr.unlink()
    with pytest.raises(HoloVoiceError, match="needs Windows Performance Recorder"):
        find_wpr()
