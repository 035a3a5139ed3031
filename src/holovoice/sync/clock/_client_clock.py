"""Map a client's clock onto ours, in microseconds. An offset is our time less the client's."""

from collections import deque
from typing import NamedTuple

import numpy as np

MAX_DRIFT = 500e-6  # far beyond any crystal, and the most that NTP steers a clock
EXCHANGES = 64
FLOOR_S = 10


class ClockFit(NamedTuple):
    at: int  # on our clock
    offset: float
    drift: float  # of the offset: negative where the client's clock runs fast
    error: float  # a bound, not an estimate
    drift_error: float

    def offset_at(self, time: int) -> float:
        return self.offset + self.drift * (time - self.at)

    def error_at(self, time: int) -> float:
        return self.error + self.drift_error * abs(time - self.at)


class ClientClock:
    """Without exchanges, the quickest recent audio is taken to have needed half of a round trip."""

    def __init__(self) -> None:
        self.fit: ClockFit | None = None
        self.floor = 0  # the least that a recent packet's arrival exceeded its time of capture
        self._exchanges: deque[tuple[int, int, int]] = deque(maxlen=EXCHANGES)  # when, least and greatest offset
        self._floors: deque[tuple[int, int, int]] = deque()  # a second, with its floor and round trip
        self._round_trip = 0

    def offset(self, now: int) -> int:
        return round(self.fit.offset_at(now)) if self.fit else self.floor - self._round_trip // 2

    def error(self, now: int) -> float | None:
        return self.fit.error_at(now) if self.fit else None

    def note_audio(self, captured: int, arrived: int, round_trip: int) -> None:
        second, lag = arrived // 1_000_000, arrived - captured
        if self._floors and self._floors[-1][0] == second:
            if lag >= self._floors[-1][1]:
                return
            self._floors.pop()
        self._floors.append((second, lag, round_trip))
        while self._floors[0][0] <= second - FLOOR_S:
            self._floors.popleft()
        self.floor = min(each[1] for each in self._floors)
        self._round_trip = min((each[2] for each in self._floors if each[2]), default=0)

    def note_exchange(self, sent: int, client_received: int, client_sent: int, received: int) -> None:
        """Neither message arrived before it left, which bounds the offset on both sides."""
        least, greatest = sent - client_received, received - client_sent
        if least > greatest or client_sent < client_received:
            return
        now = (sent + received) // 2
        if self.fit and abs((least + greatest) / 2 - self.fit.offset_at(now)) > (
            self.fit.error_at(now) + (greatest - least) / 2 + 1000
        ):
            self._exchanges.clear()  # the client's clock has jumped
        self._exchanges.append((now, least, greatest))
        while (fit := self._solve()) is None:  # the drift has changed, or the client's clock is coarse
            for _ in range(len(self._exchanges) // 2):
                self._exchanges.popleft()
        self.fit = fit

    def _solve(self) -> ClockFit | None:
        """Of the straight lines that pass between all the bounds, take the one with the most room."""
        now, origin, _ = self._exchanges[-1]
        age, least, greatest = np.array([(now - t, a - origin, b - origin) for t, a, b in self._exchanges], float).T
        apart, room = age[:, None] - age, greatest - least[:, None]
        is_pair = apart != 0
        limits = room[is_pair] / apart[is_pair]
        low = max(-MAX_DRIFT, limits[apart[is_pair] < 0].max(initial=-1))
        high = min(MAX_DRIFT, limits[apart[is_pair] > 0].min(initial=1))
        if low > high:
            return None
        drifts = np.linspace(low, high, 41)
        floors, ceilings = (least + drifts[:, None] * age).max(axis=1), (greatest + drifts[:, None] * age).min(axis=1)
        widths = ceilings - floors
        # Where one quick exchange sets both bounds, many drifts have the same room.
        best = int(np.median(np.flatnonzero(widths >= widths.max() - 1)))
        offset, drift = float(floors[best] + ceilings[best]) / 2, float(drifts[best])
        error = max(offset - floors[0], ceilings[-1] - offset)
        return ClockFit(now, origin + offset, drift, float(error), float(max(drift - low, high - drift)))
