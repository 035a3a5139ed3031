"""Locking to a headset's frames, on virtual time."""

import random

import pytest

from holovoice.sync.clock._frame_clock import TICK_LEAD_NS, FrameClock

MS = 1_000_000
OFFSET_NS = 5 * 3600 * 10**9


def report_frames(clock, rng, first, start_ns, hertz, seconds=3, every=1, delay_ns=0):
    """Report frames over a jittery link. Return the last frame, and when it began on our clock."""
    for i in range(0, int(seconds * hertz), every):
        began_ns = start_ns + round(i * 1e9 / hertz)
        time_us = round((began_ns - OFFSET_NS) * 1.0001 / 1000 + rng.uniform(-200, 200))
        clock.report(first + i, time_us, began_ns + delay_ns + int(rng.expovariate(1 / MS)), 2 * delay_ns)
    return first + i, began_ns


def assert_locked(clock, frame, began_ns, hertz, delay_ns=0):
    tick_ns = clock.next_tick_ns(began_ns)
    assert tick_ns + delay_ns == pytest.approx(began_ns + 1e9 / hertz - TICK_LEAD_NS, abs=0.8 * MS)
    assert clock.next_frame(tick_ns) == frame + 1
    assert clock.next_frame(clock.next_tick_ns(tick_ns)) == frame + 2


@pytest.mark.parametrize("hertz", [30, 59.94, 72, 90, 120])
@pytest.mark.parametrize("every", [1, 5])
@pytest.mark.parametrize("delay_ns", [0, 2 * MS])
def test_ticks_land_just_before_the_headsets_next_frame(hertz, every, delay_ns):
    clock = FrameClock(0, 60)
    frame, began_ns = report_frames(clock, random.Random(every), 1000, 123 * MS, hertz, every=every, delay_ns=delay_ns)
    assert_locked(clock, frame, began_ns, hertz, delay_ns)


@pytest.mark.parametrize(("hertz", "pause_ms", "restarts"), [(30, 33, False), (60, 507, False), (90, 2000, True)])
def test_it_locks_again_after_a_change_of_rate_a_hitch_or_a_restart(hertz, pause_ms, restarts):
    clock = FrameClock(0)
    rng = random.Random(0)
    frame, began_ns = report_frames(clock, rng, 500, 0, 60)
    frame, began_ns = report_frames(
        clock, rng, 0 if restarts else frame + 1, began_ns + pause_ms * MS, hertz, seconds=0.5
    )
    assert_locked(clock, frame, began_ns, hertz)


def test_without_frames_it_counts_its_own_ticks():
    clock = FrameClock(0, 90)
    now_ns = 0
    for frame in range(1, 901):
        now_ns = clock.next_tick_ns(now_ns + MS)
        assert clock.next_frame(now_ns) == frame
    assert now_ns == pytest.approx(10**10 - TICK_LEAD_NS, abs=1000)


def test_no_report_can_make_it_spin_or_stop():
    clock = FrameClock(0)
    rng = random.Random(0)
    for now_ns in range(0, 2000 * MS, MS):
        clock.report(rng.randint(-5, 2 ** rng.randint(1, 53)), rng.randint(-5, 2 ** rng.randint(1, 63)), now_ns)
        assert 0 <= clock.next_tick_ns(now_ns) - now_ns < 50 * MS
        assert clock.tick_period_ns > 4 * MS
