"""Find what a numbered stream of chunks skipped or repeated."""


class Continuity:
    def __init__(self, rate: int) -> None:
        self._rate = rate
        self._next: tuple[int, float] | None = None  # the index and time expected

    def place(self, index: int, time_us: int, count: int) -> int:
        """Return how many samples are missing before this chunk, or, below zero, how many of it are old."""
        expected, expected_us = self._next or (index, time_us)
        shift = index - expected
        # An index that goes back while time goes on is a restarted microphone, not a repeat.
        if shift < 0 and time_us - expected_us > shift * 1e6 / self._rate / 2:
            shift = 0
        if shift + count > 0:
            self._next = (index + count, time_us + count * 1e6 / self._rate)
        return max(shift, -count)
