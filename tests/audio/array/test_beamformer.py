import numpy as np
import pytest
from _rooms import heard
from scenes import ROOM, mixed, response, spoken
from support import commands, recording, replay

from holovoice._arrays import SAMPLE_RATE
from holovoice.audio.array._beamformer import BeamformerInput, beamform
from holovoice.runtime.messages._events import State
from holovoice.sync.scheduler._job import run_job

SHOWN = [("Show", {"part": "fuel pump"})]
SAID = 1, "Show the fuel pump.", 1


def machine_noise(count, level):
    sound = heard(np.random.default_rng(1).normal(size=count), response(-100))
    return sound * (level / sound.std())


@pytest.mark.parametrize("mics", [(), ROOM.mics], ids=["blind", "steered"])
def test_beamforming_lifts_a_voice_out_of_a_machines_noise(mics):
    voice = spoken(*SAID)
    audio = mixed(voice, machine_noise(len(voice), 0.05))
    output = run_job(beamform(BeamformerInput(audio, 0, [range(SAMPLE_RATE, len(audio) - SAMPLE_RATE)], 3, mics))).audio

    def snr_db(samples):
        return 10 * np.log10(samples[SAMPLE_RATE:-SAMPLE_RATE].var() / samples[-SAMPLE_RATE // 2 :].var() - 1)

    assert len(output) == len(audio)
    assert snr_db(output) > max(map(snr_db, audio.T)) + 8
    assert commands(replay(audio, mics=mics)) == SHOWN


@pytest.mark.parametrize("channels", [2, 16])
def test_copies_of_one_channel_are_as_good_as_it_is(channels):
    events = replay(np.tile(recording(0, "Show the fuel pump.")[:, None], channels))
    assert commands(events) == SHOWN
    assert not any(isinstance(event, State) for event in events)


def test_an_earlier_command_is_not_taken_for_the_noise():
    audio = mixed(spoken(0.1, "Next step.", 0.5, "Show the fuel pump.", 0.5, azimuth=30))
    assert commands(replay(audio)) == [("Next", {}), *SHOWN]
