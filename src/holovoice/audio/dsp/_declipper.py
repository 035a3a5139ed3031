"""Restores the peaks that an overdriven microphone has cut off."""

import numpy as np

from holovoice._arrays import Floats

_FLAT_TOLERANCE = 0.002  # of the peak, within which a sample counts as clipped
_MIN_CLIPPED_SAMPLES = 16  # speech that is not clipped has one or two there
_MAX_GAIN = 4


def declip(audio: Floats) -> Floats:
    """Bridge each flat top with the cubic Hermite spline of its two flanks. Audio with none is returned as it is."""
    peak = float(np.abs(audio).max(initial=0))
    is_clipped = np.abs(audio) >= peak * (1 - _FLAT_TOLERANCE)
    is_clipped[:2] = is_clipped[-2:] = False
    clipped = np.flatnonzero(is_clipped)
    if len(clipped) < _MIN_CLIPPED_SAMPLES or not peak:
        return audio
    intact = np.flatnonzero(~is_clipped)
    after_index = np.searchsorted(intact, clipped)
    before = intact[after_index - 1]
    after = intact[after_index]
    width = after - before
    t = (clipped - before) / width
    slope_before = (audio[before] - audio[before - 1]) * width
    slope_after = (audio[after + 1] - audio[after]) * width
    spline = (1 - t) ** 2 * ((1 + 2 * t) * audio[before] + t * slope_before)
    spline += t**2 * ((3 - 2 * t) * audio[after] - (1 - t) * slope_after)
    sign = np.sign(audio[clipped])
    restored = audio.copy()
    restored[clipped] = sign * np.clip(sign * spline, peak, _MAX_GAIN * peak)
    return restored
