import os
import random
import sys
import threading
import time

import pytest

from holovoice.sync._os_priority import IdlePriorityRunner
from holovoice.sync.scheduler._deadlines import DeadlinePolicy
from holovoice.sync.scheduler._edf import EdfScheduler
from holovoice.sync.scheduler._job import JobOutput, Pause
from holovoice.trace._stages import Stage


class Bench:
    """A scheduler whose clock moves only by what its slices cost."""

    def __init__(self):
        self.now, self.ran, self.closed = 0, [], []
        self.slices, self.demoted, self.used_ns = [], [], 0
        self.scheduler = EdfScheduler(lambda: self.now, self.slices.append, background=self)

    def run(self, work):
        self.demoted.append(self.now)
        return work()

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
            bench.scheduler.add(key, bench.job(key, [1] * rng.randrange(6)), DeadlinePolicy(waiting[key]))
        elif action < 0.3 and waiting:
            cancelled.add(victim := rng.choice(list(waiting)))
            bench.scheduler.cancel(victim)
            del waiting[victim]
        elif waiting:
            expected = min(waiting, key=lambda key: (waiting[key], key))
            if output := bench.scheduler.run_slice():
                assert output == JobOutput(expected, expected)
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
    bench.scheduler.add(1, bench.job(1, [rng.randint(1, 30) for _ in range(1000)]), DeadlinePolicy())
    granted = 0
    for _ in range(100):
        bench.scheduler.grant(budget := rng.randint(1, 20))
        granted += budget
        bench.drain()
        assert granted <= bench.now < granted + 30
    bench.scheduler.grant(None)
    assert bench.drain() == [JobOutput(1, 1)]


def test_unused_budget_is_not_saved_up():
    bench = Bench()
    for _ in range(100):
        bench.scheduler.grant(5)
    bench.scheduler.add(1, bench.job(1, [1] * 100), DeadlinePolicy())
    bench.drain()
    assert (bench.now, bench.scheduler.idle_seconds()) == (5, None)


@pytest.mark.parametrize("seed", range(30))
def test_only_a_demoted_slice_runs_while_the_renderer_does(seed):
    rng, bench = random.Random(seed), Bench()
    budget, costs = rng.randint(5, 90), {Stage.ENCODER: rng.randint(1, 30), Stage.DECODER: rng.randint(20, 150)}

    def job():
        for stage, cost in costs.items():
            for _ in range(3):
                yield stage
                bench.now += cost

    for key in range(10):
        bench.scheduler.add(key, job(), DeadlinePolicy())
    for frame in range(0, 200_000, 100):  # each begins with the renderer's work, and its tick comes 12 before it
        bench.now = max(bench.now, frame - 12)
        bench.scheduler.grant(budget, frame + 100 - budget)
        while (idle_s := bench.scheduler.idle_seconds()) is not None and bench.now + idle_s * 1e9 < frame + 88:
            bench.now += round(idle_s * 1e9)
            bench.scheduler.run_slice()
    work = [each for each in bench.slices if each.stage in costs]
    assert len(work) == 60
    for each in work:
        assert each.start_ns % 100 >= 100 - budget
        assert each.start_ns in bench.demoted or each.end_ns <= each.start_ns // 100 * 100 + 100
    assert costs[Stage.ENCODER] * 3 > budget or any(each.start_ns not in bench.demoted for each in work)


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's scheduling policy")
def test_background_work_has_the_idle_policy_and_its_caller_does_not():
    assert IdlePriorityRunner().run(lambda: os.sched_getscheduler(0)) == os.SCHED_IDLE != os.sched_getscheduler(0)


def test_starved_background_work_moves_to_its_callers_thread_for_a_while(monkeypatch):
    now, background = [0.0], IdlePriorityRunner()
    monkeypatch.setattr(time, "perf_counter", lambda: now[0])
    background.run(lambda: now.insert(0, 3.0))
    assert background.run(threading.current_thread) is threading.current_thread()
    now.insert(0, 9.0)
    assert background.run(threading.current_thread) is not threading.current_thread()


def test_a_pause_lets_others_run_and_a_failure_is_only_its_own():
    def waits():
        yield b"part"
        yield Pause(2)
        raise ValueError("broken")

    bench = Bench()
    bench.scheduler.add(1, waits(), DeadlinePolicy())
    bench.scheduler.add(2, bench.job(2, [0]), DeadlinePolicy(1))
    assert bench.drain() == [JobOutput(1, b"part", is_final=False), JobOutput(2, 2)]
    assert bench.scheduler.idle_seconds() == 2
    bench.now += 2 * 10**9
    assert [str(output.error) for output in bench.drain()] == ["broken"]
    assert bench.scheduler.idle_seconds() is None
