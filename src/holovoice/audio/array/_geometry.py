"""Where the microphones are, and from where a sound reached them. Metres: +X right, +Y up, -Z forward."""

import json
from functools import lru_cache
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from holovoice._arrays import SAMPLE_RATE, Floats
from holovoice._errors import HoloVoiceError
from holovoice._textfile import read_text
from holovoice.audio.dsp._format import MAX_CHANNELS
from holovoice.audio.dsp._stft import TINY, Spectra

SOUND_M_S = 343.0
FURTHEST_M = 2.0  # of a microphone from the origin: further, and the unit is probably wrong
MAX_FILE_BYTES = 64 * 1024

_DISTANCES = (0.08, 0.11, 0.15, 0.22, 0.4, 1.0, 3.0)  # the first few are for the wearer's mouth
_FINENESS = 16  # delays tried in each sample
_FLAT_M = 0.003  # an array that is no thicker cannot tell its two sides apart
_LEANING = 0.002  # of a perfect score: enough to settle a tie, for what is level

_Metres = Annotated[float, msgspec.Meta(ge=-FURTHEST_M, le=FURTHEST_M)]
MicPositions = tuple[tuple[_Metres, _Metres, _Metres], ...]
Points = NDArray[np.float64]


class TalkerLocation(NamedTuple):
    """Azimuth is 0 ahead and positive to the right, and elevation is positive upwards."""

    azimuth_deg: float
    elevation_deg: float
    distance: float


def read_mics(path: Path) -> MicPositions:
    form = "a JSON list with [x, y, z] in metres for each channel"
    try:
        mics: MicPositions = msgspec.convert(json.loads(read_text(path, MAX_FILE_BYTES)), MicPositions)
    except json.JSONDecodeError as error:
        raise HoloVoiceError(f"{path}:{error.lineno}: not valid JSON: {error.msg}; it must be {form}") from None
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise HoloVoiceError(f"{path}: it must be {form}: {error}") from None
    if not 1 <= len(mics) <= MAX_CHANNELS:
        raise HoloVoiceError(f"{path}: it has {len(mics)} microphones, and must have from 1 to {MAX_CHANNELS}")
    return mics


def can_locate(mics: MicPositions) -> bool:
    return bool(mics) and float(np.ptp(mics, axis=0).max()) > _FLAT_M


def locate(coherence: Spectra, mics: MicPositions) -> TalkerLocation:
    """The place whose delays best explain (bins, channels, channels) of weighted phase differences."""
    first, second = np.triu_indices(len(mics), 1)
    size = 2 * (len(coherence) - 1) * _FINENESS
    correlations = np.fft.irfft(coherence[:, first, second].T, size) * size / 2
    perfect = np.abs(coherence[:, first, second]).sum() + TINY

    def best(places: Points, delays: Floats) -> Points:
        lags = np.rint((delays[first] - delays[second]) * _FINENESS).astype(np.intp)
        scores = np.take_along_axis(correlations, lags, axis=1).sum(axis=0) / perfect
        place: Points = places[(scores + _LEANING * np.cos(np.radians(places[:, 1]))).argmax()]
        return place

    azimuth, elevation, distance = best(*_coarse(mics))
    around = _grid(azimuth + np.arange(-6, 6.1, 0.5), np.clip(elevation + np.arange(-9, 10, 3), -89, 89), [distance])
    around = around[_is_plausible(around, mics)]
    azimuth, elevation, distance = best(around, _delays(around, mics)).tolist()
    return TalkerLocation((azimuth + 180) % 360 - 180, elevation, distance)


def steering(place: TalkerLocation, mics: MicPositions, bins: int) -> Spectra:
    """How a sound from there reaches each microphone, as (bins, channels). Near by, the levels differ too."""
    delays = _delays(np.array([place]), mics)[:, 0] + 1
    return (np.exp(-1j * np.linspace(0, np.pi, bins)[:, None] * delays) / delays).astype(np.complex64)


@lru_cache(maxsize=16)
def _coarse(mics: MicPositions) -> tuple[Points, Floats]:
    places = _grid(np.arange(-180, 180, 6), np.arange(-75, 61, 15), _DISTANCES)
    places = places[_is_plausible(places, mics)]
    return places, _delays(places, mics)


def _grid(*axes: object) -> Points:
    return np.stack(np.meshgrid(*(np.asarray(axis, float) for axis in axes)), axis=-1).reshape(-1, 3)


def _points(places: Points) -> Points:
    azimuth, elevation = np.radians(places[:, :2].T)
    level = np.cos(elevation)
    points: Points = np.stack([level * np.sin(azimuth), np.sin(elevation), -level * np.cos(azimuth)], 1) * places[:, 2:]
    return points


def _delays(places: Points, mics: MicPositions) -> Floats:
    """In samples, as (channels, places)."""
    distances = np.linalg.norm(_points(places) - np.array(mics)[:, None], axis=2)
    delays: Floats = (distances * SAMPLE_RATE / SOUND_M_S).astype(np.float32)
    return delays


def _is_plausible(places: Points, mics: MicPositions) -> NDArray[np.bool_]:
    """Of places that sound alike to a line or a plane of microphones, those ahead; failing that, those below."""
    _, spreads, axes = np.linalg.svd(np.array(mics) - np.mean(mics, axis=0))
    unseen = axes[np.count_nonzero(spreads > _FLAT_M) :]
    ahead, below = (unseen.T @ unseen @ np.array(way) for way in ((0, 0, -1.0), (0, -1.0, 0)))
    side = ahead if np.linalg.norm(ahead) > 0.5 else below
    is_plausible: NDArray[np.bool_] = _points(places) @ side >= -1e-9
    return is_plausible
