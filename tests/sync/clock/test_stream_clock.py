"""Telling how old a stream's arriving audio is."""

import pytest

from holovoice.sync.clock._stream_clock import StreamClock

PACKETS_PER_S = 50


def age_after(clock, seconds, *, position_s, captured_s, arrived_s, speed=1):
    """Stream this much audio from these times. Return the last packet's age in seconds, if the stream has a present."""
    for packet in range(1, seconds * PACKETS_PER_S + 1):
        elapsed_s = packet / PACKETS_PER_S
        captured_us = round((captured_s + elapsed_s) * 1e6)
        arrived_us = round((arrived_s + elapsed_s / speed) * 1e6)
        clock.note(round((position_s + elapsed_s) * 1e6), captured_us, arrived_us)
    now_us = clock.now_us(arrived_us)
    return None if now_us is None else round((now_us - captured_us) / 1e6, 1)


@pytest.fixture
def live_clock():
    """The clock of a stream that has flowed in real time for two seconds."""
    clock = StreamClock()
    assert age_after(clock, 2, position_s=0, captured_s=0, arrived_s=100) == 0
    return clock


def test_audio_from_a_file_is_never_old():
    assert age_after(StreamClock(), 60, position_s=0, captured_s=0, arrived_s=100, speed=20) is None


def test_a_stream_that_outruns_real_time_loses_its_present(live_clock):
    assert age_after(live_clock, 30, position_s=2, captured_s=2, arrived_s=102, speed=100) is None


def test_audio_that_bursts_in_after_a_stall_is_old(live_clock):
    assert age_after(live_clock, 1, position_s=2, captured_s=2, arrived_s=107, speed=50) == 4.0


@pytest.mark.parametrize("captured_s", [2, 7, 3600, -3600])
def test_audio_is_not_old_after_a_pause_or_a_jump_of_its_clock(live_clock, captured_s):
    assert age_after(live_clock, 1, position_s=2, captured_s=captured_s, arrived_s=107) == 0
