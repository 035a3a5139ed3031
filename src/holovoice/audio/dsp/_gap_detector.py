"""Detection of missing and repeated samples in a stream of numbered chunks."""

MAX_REPEAT_S = 0.5
MAX_DELAY_S = 5.0


class GapDetector:
    """Compares each chunk's sample index and capture time with those expected, to find gaps and overlaps."""

    def __init__(self, rate: int) -> None:
        self._rate = rate
        self._expected: tuple[int, float] | None = None  # the next chunk's index and time

    def place(self, index: int, time_us: int, count: int) -> int:
        """Return how many samples are missing before this chunk, or, below zero, how many of its own are repeats."""
        expected_index, expected_us = self._expected or (index, time_us)
        shift = index - expected_index
        late_s = (time_us - expected_us) / 1e6
        # An index that goes far back, or goes back while time goes on, is a restarted microphone.
        if shift < -MAX_REPEAT_S * self._rate or (shift < 0 and late_s > shift / self._rate / 2):
            shift = 0
        if shift == 0 and late_s > MAX_DELAY_S:  # the headset slept, and what it heard before is stale
            shift = round(late_s * self._rate)
        if shift + count > 0:
            self._expected = (index + count, time_us + count * 1e6 / self._rate)
        return max(shift, -count)
