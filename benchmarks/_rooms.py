"""Simulated rooms, each with a head that wears microphones. The head itself casts no shadow."""

from dataclasses import dataclass

import numpy as np
import pyroomacoustics
from scipy.signal import oaconvolve

from holovoice._arrays import SAMPLE_RATE
from holovoice.audio.array._geometry import MicPositions

SIZES = ((4, 3.5, 2.6), (6, 5, 3), (9, 7, 3.5))
REVERBERATION_S = (0.2, 0.3, 0.4, 0.5, 0.6)
# In the head's frame. They are made up, and are no real headset's.
ARRAYS = {
    "visor": [
        (-0.06, 0.04, -0.07),
        (0, 0.045, -0.1),
        (0.06, 0.04, -0.07),
        (-0.025, -0.02, -0.09),
        (0.025, -0.02, -0.09),
    ],
    "band": [(0.09 * np.sin(a), 0.03, -0.1 * np.cos(a)) for a in np.radians([-130, -60, 0, 60, 130])],
    "puck": [(0.04 * np.sin(a), 0, -0.06 - 0.04 * np.cos(a)) for a in np.radians(range(0, 360, 72))],
    "ears": [(-0.08, 0, 0), (0.08, 0, 0)],
}
FIVE_CHANNELS = ("visor", "band", "puck")
MOUTH = np.array([0, -0.085, -0.075])
LOUDSPEAKER = np.array([0.075, 0.02, -0.03])
SELF_NOISE_DB = -55  # of each microphone, against the peak


@dataclass(frozen=True)
class Room:
    size: tuple[float, float, float]
    reverberation_s: float
    array: str
    head: tuple[float, ...]

    @classmethod
    def numbered(cls, number: int, arrays: tuple[str, ...] = FIVE_CHANNELS) -> "Room":
        size = SIZES[number % len(SIZES)]
        rng = np.random.default_rng(number)
        head = (*(rng.uniform(1.3, side - 1.3) for side in size[:2]), 1.6)
        return cls(size, REVERBERATION_S[number % len(REVERBERATION_S)], arrays[number // 5 % len(arrays)], head)

    @property
    def mics(self) -> MicPositions:
        return tuple(tuple(map(float, each)) for each in ARRAYS[self.array])

    def response(self, place: np.ndarray) -> np.ndarray:
        """From a place in the head's frame to each microphone, as (samples, channels)."""
        absorption, order = pyroomacoustics.inverse_sabine(self.reverberation_s, self.size)
        material = pyroomacoustics.Material(absorption)
        room = pyroomacoustics.ShoeBox(self.size, SAMPLE_RATE, materials=material, max_order=min(order, 40))
        room.add_source(np.clip(self._in_room(place), 0.2, np.array(self.size) - 0.2))
        room.add_microphone_array(np.array([self._in_room(each) for each in self.mics]).T)
        room.compute_rir()
        length = min(int(self.reverberation_s * SAMPLE_RATE), *(len(each[0]) for each in room.rir))
        return np.array([each[0][:length] for each in room.rir], np.float32).T

    def _in_room(self, place: np.ndarray) -> np.ndarray:
        return np.array(self.head) + np.array([place[0], -place[2], place[1]])


def towards(azimuth_deg: float, distance: float, height: float = 0) -> np.ndarray:
    return np.array([distance * np.sin(np.radians(azimuth_deg)), height, -distance * np.cos(np.radians(azimuth_deg))])


def heard(sound: np.ndarray, response: np.ndarray) -> np.ndarray:
    return oaconvolve(sound[:, None], response, axes=0)[: len(sound)].astype(np.float32)


def captured(sound: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """With each microphone's own hiss, at a peak of a half."""
    sound = sound / (2 * np.abs(sound).max())
    return (sound + rng.normal(0, 0.5 * 10 ** (SELF_NOISE_DB / 20), sound.shape)).astype(np.float32)
