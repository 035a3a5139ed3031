"""Sound source localisation by steered response power (SRP), searched on a coarse grid and then on a fine one."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from holovoice._arrays import SAMPLE_RATE, Floats
from holovoice.audio.array._geometry import MicPositions, TalkerLocation
from holovoice.audio.dsp._stft import EPSILON, Spectra

SPEED_OF_SOUND_M_S = 343.0

_DISTANCES_M = (0.08, 0.11, 0.15, 0.22, 0.4, 1.0, 3.0)  # the first few are for the wearer's mouth
_OVERSAMPLING = 16  # delays tried in each sample
_MIN_THICKNESS_M = 0.003  # an array that is no thicker cannot tell its two sides apart
_HORIZON_BIAS = 0.002  # of a perfect score: enough to settle a tie in favour of what is level

_Locations = NDArray[np.float64]  # rows of azimuth, elevation and distance


def can_locate(mics: MicPositions) -> bool:
    return bool(mics) and float(np.ptp(mics, axis=0).max()) > _MIN_THICKNESS_M


def locate(cross_spectra: Spectra, mics: MicPositions) -> TalkerLocation:
    """The location whose delays best explain (bins, channels, channels) of weighted cross-spectra."""
    first, second = np.triu_indices(len(mics), 1)
    size = 2 * (len(cross_spectra) - 1) * _OVERSAMPLING
    correlations = np.fft.irfft(cross_spectra[:, first, second].T, size) * size / 2
    perfect_score = np.abs(cross_spectra[:, first, second]).sum() + EPSILON

    def best(locations: _Locations, delays: Floats) -> _Locations:
        lags = np.rint((delays[first] - delays[second]) * _OVERSAMPLING).astype(np.intp)
        scores = np.take_along_axis(correlations, lags, axis=1).sum(axis=0) / perfect_score
        location: _Locations = locations[(scores + _HORIZON_BIAS * np.cos(np.radians(locations[:, 1]))).argmax()]
        return location

    azimuth, elevation, distance = best(*_coarse_grid(mics))
    fine = _grid(azimuth + np.arange(-6, 6.1, 0.5), np.clip(elevation + np.arange(-9, 10, 3), -89, 89), [distance])
    fine = fine[_is_plausible(fine, mics)]
    azimuth, elevation, distance = best(fine, _delays(fine, mics)).tolist()
    return TalkerLocation((azimuth + 180) % 360 - 180, elevation, distance)


def steering_vectors(location: TalkerLocation, mics: MicPositions, bins: int) -> Spectra:
    """How a sound from there reaches each microphone, as (bins, channels). In the near field, the levels differ too."""
    delays = _delays(np.array([location]), mics)[:, 0] + 1
    return (np.exp(-1j * np.linspace(0, np.pi, bins)[:, None] * delays) / delays).astype(np.complex64)


@lru_cache(maxsize=16)
def _coarse_grid(mics: MicPositions) -> tuple[_Locations, Floats]:
    """Locations all around the array, and their delays."""
    locations = _grid(np.arange(-180, 180, 6), np.arange(-75, 61, 15), _DISTANCES_M)
    locations = locations[_is_plausible(locations, mics)]
    return locations, _delays(locations, mics)


def _grid(azimuths: ArrayLike, elevations: ArrayLike, distances: ArrayLike) -> _Locations:
    axes = [np.asarray(axis, float) for axis in (azimuths, elevations, distances)]
    return np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 3)


def _cartesian(locations: _Locations) -> NDArray[np.float64]:
    azimuth, elevation = np.radians(locations[:, :2].T)
    horizontal = np.cos(elevation)
    directions = np.stack([horizontal * np.sin(azimuth), np.sin(elevation), -horizontal * np.cos(azimuth)], 1)
    points: NDArray[np.float64] = directions * locations[:, 2:]
    return points


def _delays(locations: _Locations, mics: MicPositions) -> Floats:
    """The sound's travel time in samples, as (channels, locations)."""
    distances = np.linalg.norm(_cartesian(locations) - np.array(mics)[:, None], axis=2)
    delays: Floats = (distances * SAMPLE_RATE / SPEED_OF_SOUND_M_S).astype(np.float32)
    return delays


def _is_plausible(locations: _Locations, mics: MicPositions) -> NDArray[np.bool_]:
    """Of locations that sound alike to a line or a plane of microphones, keep those ahead, or else those below."""
    _, extents, axes = np.linalg.svd(np.array(mics) - np.mean(mics, axis=0))
    blind_axes = axes[np.count_nonzero(extents > _MIN_THICKNESS_M) :]
    projection = blind_axes.T @ blind_axes
    ahead = projection @ np.array((0, 0, -1.0))
    below = projection @ np.array((0, -1.0, 0))
    side = ahead if np.linalg.norm(ahead) > 0.5 else below
    is_plausible: NDArray[np.bool_] = _cartesian(locations) @ side >= -1e-9
    return is_plausible
