"""Who gets the worker, on a virtual clock."""

import random

import pytest

from holovoice.runtime.session.queues._jobs import JobKind, JobQueue
from holovoice.sync.scheduler._edf import EdfScheduler
from holovoice.trace._stages import Stage

MS = 1_000_000


class SharedWorker:
    """Several owners who share one scheduler. `waits` has how many milliseconds each of their jobs was held up."""

    def __init__(self):
        self.now = 0
        self.waits = {}
        self._jobs = {}  # the owner of each, and the soonest that it could end
        self.scheduler = EdfScheduler(lambda: self.now)

    def submit(self, owner, ms, priority_class="normal", priority=JobKind.RECOGNITION, compiling_ms=0):
        def slices(total_ms):
            for _ in range(total_ms // 5):
                self.now += 5 * MS
                yield

        def job():
            yield from slices(compiling_ms)
            yield Stage.ENCODER
            yield from slices(ms)

        jobs = JobQueue(owner, priority_class)
        jobs.submit(None, priority, print)
        (submission,) = jobs.take_orders()
        self._jobs[submission.job] = owner, self.now + ms * MS
        self.scheduler.add(submission.job, job(), submission.deadline_policy)

    def has_job_of(self, owner):
        return any(each == owner for each, _ in self._jobs.values())

    def run(self, ms):
        until = self.now + ms * MS
        while self.now < until:
            if not len(self.scheduler):
                self.now = until
            elif output := self.scheduler.run_slice():
                owner, soonest = self._jobs.pop(output.job)
                self.waits.setdefault(owner, []).append((self.now - soonest) // MS)


def test_classes_go_in_order_and_the_lowest_still_gets_its_turn():
    worker = SharedWorker()
    for priority_class in ("low", "normal", "high", "critical"):
        worker.submit(priority_class, 50, priority_class)
    worker.run(1000)
    assert worker.waits == {"critical": [0], "high": [50], "normal": [100], "low": [150]}
    worker.submit("patient", 50, "low")
    for number in range(200):  # each from another headset, and together all that the worker can do
        worker.submit(f"top {number}", 55, "critical")
        worker.run(50)
    assert 6000 <= worker.waits["patient"][0] < 7000


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize(
    "hogging",
    [
        {"ms": 400},
        {"ms": 400, "priority_class": "critical"},
        {"ms": 0, "compiling_ms": 20_000, "priority": JobKind.COMPILATION},
        {"ms": 5, "compiling_ms": 20_000},
        {"ms": 300, "priority": JobKind.REPLY},
    ],
)
def test_a_headset_that_never_stops_costs_another_one_slice(seed, hogging):
    rng = random.Random(seed)
    worker = SharedWorker()
    for turn in range(600):
        if not worker.has_job_of("hog"):
            worker.submit("hog", **hogging)
        if turn > 50 and turn % 20 == 0:
            worker.submit("other", 60)
        worker.run(rng.randrange(20, 100))
    assert len(worker.waits["other"]) > 20 and max(worker.waits["other"]) <= 5
    assert worker.waits["hog"]


def test_the_top_class_is_not_starved_by_a_little_compiling():
    worker = SharedWorker()
    worker.submit("top", 60, "critical", compiling_ms=50)
    for number in range(10):
        worker.submit(f"other {number}", 70)
    worker.run(200)
    assert worker.waits["top"] == [50]


def test_a_reply_that_has_begun_does_not_run_dry_behind_others_commands():
    worker = SharedWorker()
    parts_at = []

    def speak():
        yield Stage.VOCODER
        for _ in range(20):
            worker.now += 10 * MS
            parts_at.append(worker.now)
            yield bytes(4800)  # a tenth of a second

    jobs = JobQueue("speaker")
    jobs.submit(None, JobKind.REPLY, print)
    worker.scheduler.add(0, speak(), jobs.take_orders()[0].deadline_policy)
    while not parts_at:
        worker.scheduler.run_slice()
    for number in range(30):
        worker.submit(f"other {number}", 70)
        if number % 3 == 2:
            until = worker.now + 240 * MS
            while worker.now < until and len(worker.scheduler):
                worker.scheduler.run_slice()
    assert len(parts_at) == 20
    assert all(at <= parts_at[0] + i * 100 * MS for i, at in enumerate(parts_at))
