"""Synthesised speech in simulated rooms."""

from functools import cache

import numpy as np
from _corpus import loudness
from _rooms import MOUTH, Room, captured, heard, towards
from support import recording

from holovoice._arrays import SAMPLE_RATE
from holovoice.audio._calibration import Calibrator

ROOM, OTHER_ROOM = Room.numbered(1), Room.numbered(3)  # with the same five microphones
PHRASES = (
    "Show me the fuel pump, and shift it six inches to the left.",
    "Please check each switch before the next step.",
)


@cache
def response(azimuth=None, room=ROOM):
    return room.response(MOUTH if azimuth is None else towards(azimuth, 1))


def spoken(*parts, azimuth=None, room=ROOM, level=0.1):
    """By the wearer, or by someone at 1 m in that direction."""
    sound = heard(recording(*parts), response(azimuth, room))
    return sound * (level / loudness(sound))


def mixed(*sounds):
    length = max(map(len, sounds))
    return captured(sum(np.pad(each, ((0, length - len(each)), (0, 0))) for each in sounds), np.random.default_rng(0))


def learn(audio):
    (calibration := Calibrator()).begin("test", SAMPLE_RATE, audio.shape[1])
    for block in np.array_split(audio, len(audio) // SAMPLE_RATE + 1):
        calibration.add(block)
    return calibration.profile()


@cache
def profile():
    return learn(mixed(spoken(0.5, *PHRASES, room=OTHER_ROOM)))
