import numpy as np
import pytest
import soundfile
from scenes import OTHER_ROOM, PHRASES, learn, mixed, profile, spoken
from support import cli, commands, recording, rejections, replay

from holovoice import Assistant, HoloVoiceError
from holovoice._arrays import SAMPLE_RATE

TALK = "And then we walked along the river until the lights of the town came into view"


@pytest.mark.parametrize("azimuth", [0, 70, 180])
def test_a_bystander_is_rejected_however_loud(azimuth):
    audio = mixed(spoken(0.5, "Next step.", 0.5, azimuth=azimuth, level=0.3), spoken(3, "Take a picture.", 0.5))
    assert commands(replay(audio)) == [("Next", {}), ("Photo", {})]
    events = replay(audio, profile=profile())
    assert (commands(events), [each.reason for each in rejections(events)]) == ([("Photo", {})], ["bystander"])


def test_the_wearer_is_heard_in_the_middle_of_someone_elses_talk():
    audio = mixed(spoken(0.3, TALK, TALK, azimuth=60, level=0.025), spoken(3, "Show the engine."))
    assert commands(replay(audio, profile=profile())) == [("Show", {"part": "engine"})]


@pytest.mark.parametrize("gain", [0, -1])
def test_a_channel_that_fails_later_does_not_lock_the_wearer_out(gain):
    audio = mixed(spoken(0.5, "Take a picture.", 0.5))
    audio[:, 3] *= gain
    assert commands(replay(audio, profile=profile())) == [("Photo", {})]


@pytest.mark.parametrize(
    ("audio", "cause"),
    [
        (lambda: recording(*PHRASES)[:, None], "two microphones"),
        (lambda: np.tile(recording(*PHRASES)[:, None], 2), "copies"),
        (lambda: mixed(spoken(0.5, "Hello.", 2)), "s of speech"),
        (lambda: mixed(spoken(0.5, *PHRASES, azimuth=50, room=OTHER_ROOM)), "close by"),
    ],
)
def test_a_calibration_that_would_be_useless_is_refused(audio, cause):
    with pytest.raises(HoloVoiceError, match=cause):
        learn(audio())


def test_calibrate_writes_a_profile_that_replay_takes(tmp_path, vocabulary_file):
    for name, azimuth, said in (
        ("phrases", None, PHRASES),
        ("own", None, ["Next step."]),
        ("other", 20, ["Next step."]),
    ):
        soundfile.write(tmp_path / f"{name}.wav", mixed(spoken(0.5, *said, 0.5, azimuth=azimuth)), SAMPLE_RATE)
    assert cli("calibrate", "phrases.wav", cwd=tmp_path).returncode == 0
    assistant = Assistant(vocabulary_file, profile=tmp_path / "wearer.json")
    assert [len(assistant.replay(tmp_path / f"{name}.wav")) for name in ("own", "other")] == [1, 0]
    soundfile.write(tmp_path / "mono.wav", np.zeros(100), SAMPLE_RATE)
    with pytest.raises(HoloVoiceError, match=r"5 microphones.* 1 channel"):
        assistant.replay(tmp_path / "mono.wav")


def test_a_file_that_is_no_profile_is_named(tmp_path):
    (tmp_path / "wearer.json").write_text('{"holovoice_profile": 2}')
    with pytest.raises(HoloVoiceError, match=r"wearer\.json: not a profile"):
        Assistant(profile=tmp_path / "wearer.json")
