import random

import pytest

from holovoice.sync._scheduler import Output, Pause, Scheduler


class Bench:
    """A scheduler whose clock moves only by what its slices cost."""

    def __init__(self):
        self.now, self.ran, self.closed = 0, [], []
        self.scheduler = Scheduler(lambda: self.now)

    def job(self, key, costs):
        try:
            for cost in costs:
                self.now += cost
                self.ran.append(key)
                yield
            return key
        finally:
            self.closed.append(key)

    def drain(self):
        outputs = []
        while self.scheduler.idle_seconds() == 0:
            outputs.append(self.scheduler.run_slice())
        return [output for output in outputs if output]


@pytest.mark.parametrize("seed", range(30))
def test_the_most_urgent_job_runs_and_a_cancelled_one_never_does(seed):
    rng, bench, waiting, finished, cancelled = random.Random(seed), Bench(), {}, set(), set()
    for key in range(300):
        action = rng.random()
        if action < 0.2:
            waiting[key] = rng.randrange(3)
            bench.scheduler.add(key, bench.job(key, [1] * rng.randrange(6)), waiting[key])
        elif action < 0.3 and waiting:
            cancelled.add(victim := rng.choice(list(waiting)))
            bench.scheduler.cancel(victim)
            del waiting[victim]
        elif waiting:
            expected = min(waiting, key=lambda key: (waiting[key], key))
            if output := bench.scheduler.run_slice():
                assert output == Output(expected, expected)
                finished.add(expected)
                del waiting[expected]
            else:
                assert bench.ran[-1] == expected
    assert {output.job for output in bench.drain()} == set(waiting)
    assert finished and cancelled
    assert set(bench.ran) <= set(bench.closed)


@pytest.mark.parametrize("seed", range(30))
def test_work_stays_within_one_slice_of_what_was_granted(seed):
    rng, bench = random.Random(seed), Bench()
    bench.scheduler.add(1, bench.job(1, [rng.randint(1, 30) for _ in range(1000)]), 0)
    granted = 0
    for _ in range(100):
        bench.scheduler.grant(budget := rng.randint(1, 20))
        granted += budget
        bench.drain()
        assert granted <= bench.now < granted + 30
    bench.scheduler.grant(None)
    assert bench.drain() == [Output(1, 1)]


def test_unused_budget_is_not_saved_up():
    bench = Bench()
    for _ in range(100):
        bench.scheduler.grant(5)
    bench.scheduler.add(1, bench.job(1, [1] * 100), 0)
    bench.drain()
    assert (bench.now, bench.scheduler.idle_seconds()) == (5, None)


def test_a_pause_lets_others_run_and_a_failure_is_only_its_own():
    def waits():
        yield b"part"
        yield Pause(2)
        raise ValueError("broken")

    bench = Bench()
    bench.scheduler.add(1, waits(), 0)
    bench.scheduler.add(2, bench.job(2, [0]), 1)
    assert bench.drain() == [Output(1, b"part", is_final=False), Output(2, 2)]
    assert bench.scheduler.idle_seconds() == 2
    bench.now += 2 * 10**9
    assert [str(output.error) for output in bench.drain()] == ["broken"]
    assert bench.scheduler.idle_seconds() is None
