import pytest
from scenes import mixed, profile, spoken
from support import commands, rejections, replay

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
