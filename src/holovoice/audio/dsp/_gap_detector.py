"""Find what a numbered stream of chunks skipped or repeated."""

LONGEST_REPEAT_S = 0.5
LONGEST_DELAY_S = 5.0


class GapDetector:
    def __init__(self, rate: int) -> None:
        self._rate = rate
        self._next: tuple[int, float] | None = None  # the index and time expected

    def place(self, index: int, time_us: int, count: int) -> int:
        """Return how many samples are missing before this chunk, or, below zero, how many of it are old."""
        expected, expected_us = self._next or (index, time_us)
        shift, late_s = index - expected, (time_us - expected_us) / 1e6
        # An index that goes far back, or goes back while time goes on, is a restarted microphone.
        if shift < -LONGEST_REPEAT_S * self._rate or (shift < 0 and late_s > shift / self._rate / 2):
            shift = 0
        if shift == 0 and late_s > LONGEST_DELAY_S:  # the headset slept, and what it heard before is stale
            shift = round(late_s * self._rate)
        if shift + count > 0:
            self._next = (index + count, time_us + count * 1e6 / self._rate)
        return max(shift, -count)
