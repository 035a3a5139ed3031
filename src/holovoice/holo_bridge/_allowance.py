"""A token bucket."""


class Allowance:
    def __init__(self, per_second: float, burst: float) -> None:
        self._per_second, self._burst = per_second, burst
        self._left, self._time_s = burst, float("-inf")

    def wait_s(self, now_s: float) -> float:
        """Until one can be taken."""
        self._left = min(self._burst, self._left + (now_s - self._time_s) * self._per_second)
        self._time_s = now_s
        return max(0, 1 - self._left) / self._per_second

    def take(self, now_s: float) -> bool:
        if self.wait_s(now_s):
            return False
        self._left -= 1
        return True
