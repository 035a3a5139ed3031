import json
import re

import numpy as np
import pytest
import soundfile
from _rooms import heard, towards
from scenes import ROOM, mixed, response, spoken
from support import cli, commands, recording, replay

from holovoice import Assistant, Command, HoloVoiceError
from holovoice._arrays import SAMPLE_RATE
from holovoice.audio.array._beamformer import BeamformerInput, beamform
from holovoice.audio.array._geometry import read_mics
from holovoice.runtime.messages._events import State
from holovoice.sync.scheduler._job import run_job

SHOWN = [("Show", {"part": "fuel pump"})]
SAID = 1, "Show the fuel pump.", 1


def direction(audio, mics):
    (command,) = [event for event in replay(audio, mics=mics) if isinstance(event, Command)]
    return command.direction


def machine(count, level):
    sound = heard(np.random.default_rng(1).normal(size=count), response(-100))
    return sound * (level / sound.std())


@pytest.mark.parametrize("mics", [(), ROOM.mics], ids=["blind", "steered"])
def test_fusing_lifts_a_voice_out_of_a_machines_noise(mics):
    voice = spoken(*SAID)
    audio = mixed(voice, machine(len(voice), 0.05))
    fused = run_job(beamform(BeamformerInput(audio, 0, [range(SAMPLE_RATE, len(audio) - SAMPLE_RATE)], 3, mics))).audio

    def ratio_db(samples):
        return 10 * np.log10(samples[SAMPLE_RATE:-SAMPLE_RATE].var() / samples[-SAMPLE_RATE // 2 :].var() - 1)

    assert len(fused) == len(audio)
    assert ratio_db(fused) > max(map(ratio_db, audio.T)) + 8
    assert commands(replay(audio, mics=mics)) == SHOWN


@pytest.mark.parametrize("azimuth", [-150, -60, 0, 25, 90, 179])
def test_a_command_carries_its_direction(azimuth):
    found = direction(mixed(spoken(*SAID, azimuth=azimuth)), ROOM.mics)
    assert abs((found["azimuth_deg"] - azimuth + 180) % 360 - 180) < 5


def test_the_wearers_mouth_is_ahead_and_below():
    found = direction(mixed(spoken(*SAID)), ROOM.mics)
    assert abs(found["azimuth_deg"]) < 5
    assert -70 < found["elevation_deg"] < -35


def test_a_line_of_microphones_takes_the_talker_to_be_ahead():
    pair = ROOM.mics[0], ROOM.mics[2]
    assert direction(mixed(spoken(*SAID, azimuth=140))[:, [0, 2]], pair)["azimuth_deg"] == pytest.approx(40, abs=10)


@pytest.mark.parametrize("mics", [(), ((0, 0, 0),) * 5])
def test_with_no_positions_to_go_by_there_is_no_direction(mics):
    assert direction(mixed(spoken(*SAID)), mics) is None


@pytest.mark.parametrize("channel", [0, 3])
@pytest.mark.parametrize(
    ("fault", "spoil"),
    [
        ("dead", np.zeros_like),
        ("dead", lambda samples: np.random.default_rng(0).normal(0, 0.02, len(samples))),
        ("inverted", np.negative),
        ("clipping", lambda samples: np.clip(samples * 30, -1, 1)),
    ],
)
def test_a_faulty_channel_is_named_and_left_out(channel, fault, spoil):
    audio = mixed(spoken(*SAID, azimuth=40))
    audio[:, channel] = spoil(audio[:, channel])
    events = replay(audio, mics=ROOM.mics)
    (state,) = [event for event in events if isinstance(event, State)]
    assert [(each.channel, each.fault) for each in state.left_out] == [(channel, fault)]
    (command,) = [event for event in events if isinstance(event, Command)]
    assert command.direction["azimuth_deg"] == pytest.approx(40, abs=6)


@pytest.mark.parametrize("channels", [2, 16])
def test_copies_of_one_channel_are_as_good_as_it_is(channels):
    events = replay(np.tile(recording(0, "Show the fuel pump.")[:, None], channels))
    assert commands(events) == SHOWN
    assert not any(isinstance(event, State) for event in events)


def test_an_earlier_command_is_not_taken_for_the_noise():
    audio = mixed(spoken(0.1, "Next step.", 0.5, "Show the fuel pump.", 0.5, azimuth=30))
    assert commands(replay(audio)) == [("Next", {}), *SHOWN]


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
