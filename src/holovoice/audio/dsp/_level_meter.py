"""A peak level meter for the input."""

import math

import numpy as np

from holovoice._arrays import Floats

PERIOD_S = 0.1
SILENT_DB = -100.0


class LevelMeter:
    """Measures a stream's peak level once in each period."""

    def __init__(self, rate: int) -> None:
        self._period = round(rate * PERIOD_S)
        self._count = 0
        self._peak = 0.0

    def add(self, samples: Floats) -> float | None:
        """At the end of each period, return its peak in dBFS."""
        self._count += len(samples)
        self._peak = max(self._peak, float(np.abs(samples).max(initial=0)))
        if self._count < self._period:
            return None
        peak = min(self._peak, 1)
        self._count %= self._period
        self._peak = 0.0
        return round(max(SILENT_DB, 20 * math.log10(peak or 1e-9)), 1)
