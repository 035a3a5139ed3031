import json
import re

import numpy as np
import pytest
import soundfile
from _rooms import towards
from scenes import ROOM
from support import cli

from holovoice import Assistant, HoloVoiceError
from holovoice._arrays import SAMPLE_RATE
from holovoice.audio.array._geometry import read_mics


@pytest.mark.parametrize("verb", ["replay", "transcribe"])
def test_positions_that_do_not_match_the_stream_give_both_counts(verb, tmp_path):
    (tmp_path / "mics.json").write_text(json.dumps(ROOM.mics))
    soundfile.write(tmp_path / "a.wav", np.zeros((100, 2)), SAMPLE_RATE)
    done = cli(verb, "--mics", tmp_path / "mics.json", tmp_path / "a.wav")
    assert done.returncode == 1
    assert re.search("a.wav.* 5 microphones.* 2 channels", done.stderr)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[[0, 0, 0],\n[1, 0]", ":2: not valid JSON"),
        ("[[0, 0]]", "length 3"),
        ("[[113, 0, 0]]", "metres"),
        ("[[NaN, 0, 0]]", "metres"),
        ("[]", "0 microphones"),
        ("[" * 10_000, "metres"),
        (json.dumps([towards(each, 0.1).tolist() for each in range(17)]), "17 microphones"),
    ],
    ids=range(7),
)
def test_a_bad_file_of_positions_is_explained(text, cause, tmp_path):
    (tmp_path / "mics.json").write_text(text)
    with pytest.raises(HoloVoiceError, match=cause):
        Assistant(mics=tmp_path / "mics.json")


def test_positions_are_read_however_they_were_saved(tmp_path):
    (tmp_path / "mics.json").write_text(json.dumps(ROOM.mics, indent=1), "utf-16", newline="\r\n")
    assert read_mics(tmp_path / "mics.json") == ROOM.mics
