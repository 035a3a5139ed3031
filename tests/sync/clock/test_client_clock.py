"""Estimating a client's clock, over simulated networks."""

import random

import pytest

from holovoice.sync.clock._client_clock import ClientClock

HOUR_US = 3600 * 10**6


def exchange(clock, now, client_time, up, down):
    """One `clock_sync` exchange with a client whose clock is `client_time`, with these delays each way."""
    clock.note_exchange(now, client_time(now + down), client_time(now + down + 100), now + down + 100 + up)


@pytest.mark.parametrize("seed", range(10))
def test_the_error_is_within_its_bound_however_lopsided_the_network(seed):
    rng = random.Random(seed)
    clock = ClientClock()
    offset = rng.randint(-9 * HOUR_US, 9 * HOUR_US)
    drift = rng.uniform(-300e-6, 300e-6)
    up, down, jitter = (rng.choice([100, 3000, 50_000]) for _ in range(3))

    def client_time(time):
        return round(time * (1 + drift)) + offset

    for now in range(0, 100 * 10**6, 10**6):
        exchange(clock, now, client_time, up + rng.randrange(jitter), down + rng.randrange(jitter))
        later = now + 900_000
        assert abs(client_time(later) + clock.offset(later) - later) <= clock.error(later) + 2


def test_an_hour_of_drift_is_followed():
    rng = random.Random(0)
    clock = ClientClock()

    def client_time(time):
        return round(time * (1 + 100e-6)) + 5 * HOUR_US

    for now in range(0, HOUR_US, 5 * 10**6):
        exchange(clock, now, client_time, rng.randint(100, 3000), rng.randint(100, 3000))
    assert abs(client_time(HOUR_US) + clock.offset(HOUR_US) - HOUR_US) < 500
    assert clock.fit.drift == pytest.approx(-100e-6, abs=3e-6)


def test_a_jump_is_followed_at_once_and_an_impossible_answer_is_ignored():
    clock = ClientClock()
    for now in range(0, 10**7, 10**6):
        exchange(clock, now, lambda time: time, 300, 300)
    clock.note_exchange(10**7, 5, 10**9, 10**7 + 600)
    assert abs(clock.offset(10**7)) < 10
    exchange(clock, 11 * 10**6, lambda time: time - HOUR_US, 300, 300)
    assert abs(clock.offset(11 * 10**6) - HOUR_US) < 10


def test_without_exchanges_the_quickest_audio_took_half_a_round_trip():
    clock = ClientClock()
    for now, trip in enumerate([9000, 4000, 30_000, 5000]):
        clock.note_audio(now * 10**6 - HOUR_US, now * 10**6 + trip, 8000)
    assert (clock.offset(4 * 10**6), clock.error(4 * 10**6)) == (HOUR_US, None)
