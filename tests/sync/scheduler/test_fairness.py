"""Who gets the worker, on a virtual clock."""

import random

import pytest

from holovoice.runtime.session.queues._jobs import JobKind, JobQueue
from holovoice.sync.clock._stream_clock import StreamClock
from holovoice.sync.scheduler._edf import EdfScheduler
from holovoice.trace._stages import Stage

MS = 1_000_000


class Room:
    def __init__(self):
        self.now, self.waits, self._jobs = 0, {}, {}
        self.scheduler = EdfScheduler(lambda: self.now)

    def ask(self, owner, ms, priority_class="normal", priority=JobKind.RECOGNITION, compiling_ms=0):
        def job():
            for slices, stage in ((compiling_ms // 5, None), (0, Stage.ENCODER), (ms // 5, None)):
                yield from [stage] if stage else ()
                for _ in range(slices):
                    self.now += 5 * MS
                    yield

        (desk := JobQueue(owner, priority_class)).submit(None, priority, print)
        (order,) = desk.take_orders()
        self._jobs[order.job] = owner, self.now + ms * MS
        self.scheduler.add(order.job, job(), order.deadline_policy)

    def has_asked(self, owner):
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
    room = Room()
    for priority_class in ("low", "normal", "high", "critical"):
        room.ask(priority_class, 50, priority_class)
    room.run(1000)
    assert room.waits == {"critical": [0], "high": [50], "normal": [100], "low": [150]}
    room.ask("patient", 50, "low")
    for number in range(200):  # each from another headset, and together all that the worker can do
        room.ask(f"top {number}", 55, "critical")
        room.run(50)
    assert 6000 <= room.waits["patient"][0] < 7000


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize(
    "hogging",
    [
        {"ms": 400},
        {"ms": 400, "rank": "critical"},
        {"ms": 0, "compiling_ms": 20_000, "priority": JobKind.COMPILATION},
        {"ms": 5, "compiling_ms": 20_000},
        {"ms": 300, "priority": JobKind.REPLY},
    ],
)
def test_a_headset_that_never_stops_costs_another_one_slice(seed, hogging):
    rng, room = random.Random(seed), Room()
    for turn in range(600):
        if not room.has_asked("hog"):
            room.ask("hog", **hogging)
        if turn > 50 and turn % 20 == 0:
            room.ask("other", 60)
        room.run(rng.randrange(20, 100))
    assert len(room.waits["other"]) > 20 and max(room.waits["other"]) <= 5
    assert room.waits["hog"]


def test_the_top_class_is_not_starved_by_a_little_compiling():
    (room := Room()).ask("top", 60, "critical", compiling_ms=50)
    for number in range(10):
        room.ask(f"other {number}", 70)
    room.run(200)
    assert room.waits["top"] == [50]


def test_a_reply_that_has_begun_does_not_run_dry_behind_others_commands():
    room, parts_at = Room(), []

    def speak():
        yield Stage.VOCODER
        for _ in range(20):
            room.now += 10 * MS
            parts_at.append(room.now)
            yield bytes(4800)  # a tenth of a second

    (desk := JobQueue("speaker")).submit(None, JobKind.REPLY, print)
    room.scheduler.add(0, speak(), desk.take_orders()[0].deadline_policy)
    while not parts_at:
        room.scheduler.run_slice()
    for number in range(30):
        room.ask(f"other {number}", 70)
        if number % 3 == 2:
            until = room.now + 240 * MS
            while room.now < until and len(room.scheduler):
                room.scheduler.run_slice()
    assert len(parts_at) == 20
    assert all(at <= parts_at[0] + i * 100 * MS for i, at in enumerate(parts_at))


def stream(age, seconds, *, position_s, captured_s, arrived_s, speed=1):
    for step in range(1, round(seconds * 50) + 1):
        times = position_s + step / 50, captured_s + step / 50, arrived_s + step / 50 / speed
        age.note(*(round(each * 1e6) for each in times))
    return None if (now_us := age.now_us(round(times[2] * 1e6))) is None else round(now_us / 1e6 - times[1], 1)


def test_audio_is_old_behind_a_stall_but_not_after_a_pause_a_clocks_jump_or_from_a_file():
    assert stream(StreamClock(), 60, position_s=0, captured_s=0, arrived_s=100, speed=20) is None
    stream(age := StreamClock(), 2, position_s=0, captured_s=0, arrived_s=100)
    assert stream(age, 30, position_s=2, captured_s=2, arrived_s=102, speed=100) is None
    for captured_s, speed, expected in ((2, 50, 4.0), (2, 1, 0), (3600, 1, 0), (-3600, 1, 0), (7, 1, 0)):
        assert stream(age := StreamClock(), 2, position_s=0, captured_s=0, arrived_s=100) == 0
        assert stream(age, 1, position_s=2, captured_s=captured_s, arrived_s=107, speed=speed) == expected
