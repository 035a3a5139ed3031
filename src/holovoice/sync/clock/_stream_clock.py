"""What time it is on a stream's own clock, by the least delay with which its audio has arrived in real time."""

STEADY_US, STEADY_FOR_US = 150_000, 500_000
JUMP_US = 1_000_000


class StreamClock:
    """A stream that never flows in real time, such as a file's, has no present, and nothing in it is ever old."""

    def __init__(self) -> None:
        self._floor: int | None = None  # arrival less capture
        self._run = 0, 0, 0  # of packets with much the same lag: when it began, its first lag and its least
        self._origin: float | None = None  # the capture time of sample zero

    def note(self, position_us: float, captured_us: int, arrived_us: int) -> None:
        """The place in the stream, and the capture, of a packet's last sample."""
        lag, origin = arrived_us - captured_us, captured_us - position_us
        has_jumped = self._origin is None or abs(origin - self._origin) > JUMP_US
        began, first, least = self._run
        self._origin = origin
        if has_jumped or abs(lag - first) > STEADY_US:
            began, first, least = arrived_us, lag, lag
        self._run = began, first, min(least, lag)
        is_ahead = self._floor is not None and lag < self._floor - JUMP_US // 2
        if has_jumped or is_ahead:  # its clock or numbering has jumped, or it now runs faster than real time
            self._floor = None
        elif arrived_us - began >= STEADY_FOR_US:
            self._floor = min(least, lag)

    def now_us(self, our_us: int) -> int | None:
        return None if self._floor is None else our_us - self._floor
