import numpy as np
import pytest
import soundfile
from scenes import OTHER_ROOM, PHRASES, learn, mixed, spoken
from support import cli, recording

from holovoice import Assistant, HoloVoiceError
from holovoice._arrays import SAMPLE_RATE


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
