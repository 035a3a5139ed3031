"""A token bucket."""


class TokenBucket:
    """A rate limiter that allows a steady rate and a burst. The caller gives it the time."""

    def __init__(self, per_second: float, burst: float) -> None:
        self._per_second = per_second
        self._burst = burst
        self._left = burst
        self._time_s = float("-inf")

    def spend(self, now_s: float, amount: float) -> float:
        """It may run into debt. Return how long that takes to repay."""
        self._left = min(self._burst, self._left + max(0, now_s - self._time_s) * self._per_second) - amount
        self._time_s = max(now_s, self._time_s)
        return max(0, -self._left) / self._per_second

    def wait_s(self, now_s: float) -> float:
        """Until one can be taken."""
        self.spend(now_s, 0)
        return max(0, 1 - self._left) / self._per_second

    def take(self, now_s: float) -> bool:
        if self.wait_s(now_s):
            return False
        self._left -= 1
        return True
