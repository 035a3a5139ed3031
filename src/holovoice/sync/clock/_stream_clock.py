"""What time it is on an audio stream's own clock, which tells how old its arriving audio is."""

# A stream flows in real time once its packets' lag has stayed within this range for this long.
STEADY_RANGE_US = 150_000
STEADY_FOR_US = 500_000
JUMP_US = 1_000_000  # a larger change in a stream's origin is a jump of its clock or its numbering


class StreamClock:
    """Estimates the present time on an audio stream's clock, from the least lag at which it has flowed in real time.

    A packet's lag is its arrival on the server's clock, less its capture on the stream's. A stream that never flows
    in real time, such as a file's, has no present, so nothing in it is ever old.
    """

    def __init__(self) -> None:
        self._real_time_lag_us: int | None = None
        self._origin_us: float | None = None  # the capture time of sample zero
        # The current run of packets with much the same lag.
        self._run_began_us = 0
        self._run_first_lag_us = 0
        self._run_min_lag_us = 0

    def note(self, position_us: float, captured_us: int, arrived_us: int) -> None:
        """Note a packet's arrival. The position in the stream, and the capture, are those of its last sample."""
        lag_us = arrived_us - captured_us
        origin_us = captured_us - position_us
        has_jumped = self._origin_us is None or abs(origin_us - self._origin_us) > JUMP_US
        self._origin_us = origin_us

        if has_jumped or abs(lag_us - self._run_first_lag_us) > STEADY_RANGE_US:
            self._run_began_us = arrived_us
            self._run_first_lag_us = lag_us
            self._run_min_lag_us = lag_us
        else:
            self._run_min_lag_us = min(self._run_min_lag_us, lag_us)

        outruns_real_time = self._real_time_lag_us is not None and lag_us < self._real_time_lag_us - JUMP_US // 2
        if has_jumped or outruns_real_time:
            self._real_time_lag_us = None
        elif arrived_us - self._run_began_us >= STEADY_FOR_US:
            self._real_time_lag_us = self._run_min_lag_us

    def now_us(self, server_us: int) -> int | None:
        """The stream's time at this time of the server's, or None if the stream does not flow in real time."""
        return None if self._real_time_lag_us is None else server_us - self._real_time_lag_us
