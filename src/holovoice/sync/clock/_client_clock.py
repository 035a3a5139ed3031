"""Estimates the offset and drift of a client's clock.

All times are microseconds. An offset is the server's time less the client's.
"""

from collections import deque
from typing import NamedTuple

import numpy as np

MAX_DRIFT = 500e-6  # far beyond any crystal, and the most that NTP steers a clock
MAX_EXCHANGES = 64
MIN_LAG_WINDOW_S = 10

_JUMP_MARGIN_US = 1000  # beyond the errors of the fit and of the new exchange
_DRIFT_CANDIDATES = 41


class ClockFit(NamedTuple):
    """A straight line that gives a client clock's offset at any time, with bounds on its error."""

    at: int  # on the server's clock
    offset: float
    drift: float  # of the offset: negative where the client's clock runs fast
    error: float  # a bound, not an estimate
    drift_error: float

    def offset_at(self, time: int) -> float:
        return self.offset + self.drift * (time - self.at)

    def error_at(self, time: int) -> float:
        return self.error + self.drift_error * abs(time - self.at)


class _OffsetBounds(NamedTuple):
    """The range in which one `clock_sync` exchange shows the offset to lie."""

    at: int
    lower: int
    upper: int


class _QuickestPacket(NamedTuple):
    """The audio packet with the least lag among those that arrived in one second."""

    second: int
    lag: int  # its arrival on the server's clock, less its capture on the client's
    round_trip: int  # 0 where unknown


class ClientClock:
    """Maps one client's clock onto the server's, from NTP-style exchanges of four timestamps.

    Until there is an exchange, the quickest recent audio packet is taken to have needed half of a round trip.
    """

    def __init__(self) -> None:
        self.fit: ClockFit | None = None
        self.min_lag = 0  # the least that a recent packet's arrival exceeded its time of capture
        self._exchanges: deque[_OffsetBounds] = deque(maxlen=MAX_EXCHANGES)
        self._quickest: deque[_QuickestPacket] = deque()
        self._min_round_trip = 0

    def offset(self, now: int) -> int:
        if self.fit:
            return round(self.fit.offset_at(now))
        return self.min_lag - self._min_round_trip // 2

    def error(self, now: int) -> float | None:
        """A bound on the error of `offset`, or None if there has been no exchange."""
        return self.fit.error_at(now) if self.fit else None

    def note_audio(self, captured: int, arrived: int, round_trip: int) -> None:
        second = arrived // 1_000_000
        lag = arrived - captured
        if self._quickest and self._quickest[-1].second == second:
            if lag >= self._quickest[-1].lag:
                return
            self._quickest.pop()
        self._quickest.append(_QuickestPacket(second, lag, round_trip))
        while self._quickest[0].second <= second - MIN_LAG_WINDOW_S:
            self._quickest.popleft()
        self.min_lag = min(packet.lag for packet in self._quickest)
        self._min_round_trip = min((packet.round_trip for packet in self._quickest if packet.round_trip), default=0)

    def note_exchange(self, sent: int, client_received: int, client_sent: int, received: int) -> None:
        """Refit the clock. Neither message arrived before it left, which bounds the offset on both sides."""
        bounds = _OffsetBounds(at=(sent + received) // 2, lower=sent - client_received, upper=received - client_sent)
        if bounds.lower > bounds.upper or client_sent < client_received:
            return
        if self._has_jumped(bounds):
            self._exchanges.clear()
        self._exchanges.append(bounds)
        while (fit := self._fit_line()) is None:  # the drift has changed, or the client's clock is coarse
            for _ in range(len(self._exchanges) // 2):
                self._exchanges.popleft()
        self.fit = fit

    def _has_jumped(self, bounds: _OffsetBounds) -> bool:
        if not self.fit:
            return False
        surprise = abs((bounds.lower + bounds.upper) / 2 - self.fit.offset_at(bounds.at))
        return surprise > self.fit.error_at(bounds.at) + (bounds.upper - bounds.lower) / 2 + _JUMP_MARGIN_US

    def _fit_line(self) -> ClockFit | None:
        """Of the straight lines that pass between all the bounds, the one with the widest margin, if there is any."""
        now = self._exchanges[-1].at
        origin = self._exchanges[-1].lower
        rows = [(now - each.at, each.lower - origin, each.upper - origin) for each in self._exchanges]
        age, lower, upper = np.array(rows, float).T

        # One exchange's lower bound and another's upper bound limit the drift between them.
        apart = age[:, None] - age
        room = upper - lower[:, None]
        is_pair = apart != 0
        limits = room[is_pair] / apart[is_pair]
        min_drift = max(-MAX_DRIFT, limits[apart[is_pair] < 0].max(initial=-1))
        max_drift = min(MAX_DRIFT, limits[apart[is_pair] > 0].min(initial=1))
        if min_drift > max_drift:
            return None

        drifts = np.linspace(min_drift, max_drift, _DRIFT_CANDIDATES)
        floors = (lower + drifts[:, None] * age).max(axis=1)
        ceilings = (upper + drifts[:, None] * age).min(axis=1)
        margins = ceilings - floors
        # Where one quick exchange sets both bounds, many drifts have the same margin.
        best = int(np.median(np.flatnonzero(margins >= margins.max() - 1)))
        offset = float(floors[best] + ceilings[best]) / 2
        drift = float(drifts[best])
        return ClockFit(
            at=now,
            offset=origin + offset,
            drift=drift,
            error=float(max(offset - floors[0], ceilings[-1] - offset)),
            drift_error=float(max(drift - min_drift, max_drift - drift)),
        )
