"""A token bucket."""


class Allowance:
    def __init__(self, per_second: float, burst: float) -> None:
        self._per_second, self._burst = per_second, burst
        self._left, self._time_s = burst, float("-inf")

    def take(self, now_s: float) -> bool:
        self._left = min(self._burst, self._left + (now_s - self._time_s) * self._per_second)
        self._time_s = now_s
        if self._left < 1:
            return False
        self._left -= 1
        return True
