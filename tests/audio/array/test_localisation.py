import pytest
from scenes import ROOM, mixed, spoken
from support import replay

from holovoice import Command

SAID = 1, "Show the fuel pump.", 1


def direction(audio, mics):
    (command,) = [event for event in replay(audio, mics=mics) if isinstance(event, Command)]
    return command.direction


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
