import numpy as np
import pytest
from scenes import ROOM, mixed, spoken
from support import replay

from holovoice import Command
from holovoice.runtime.messages._events import State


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
    audio = mixed(spoken(1, "Show the fuel pump.", 1, azimuth=40))
    audio[:, channel] = spoil(audio[:, channel])
    events = replay(audio, mics=ROOM.mics)
    (state,) = [event for event in events if isinstance(event, State)]
    assert [(each.channel, each.fault) for each in state.left_out] == [(channel, fault)]
    (command,) = [event for event in events if isinstance(event, Command)]
    assert command.direction["azimuth_deg"] == pytest.approx(40, abs=6)
