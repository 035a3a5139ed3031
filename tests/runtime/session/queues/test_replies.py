"""Queueing and pacing, on virtual time."""

import pytest

from holovoice.runtime.messages._events import Error, ReplyAudio, ReplyEnd, ReplyStart
from holovoice.runtime.messages._limits import MAX_QUEUED_REPLIES
from holovoice.runtime.messages._observer import SessionObserver
from holovoice.runtime.session.queues._jobs import JobQueue
from holovoice.runtime.session.queues._replies import ReplyQueue
from holovoice.sync.scheduler._job import JobOutput
from holovoice.sync.worker._messages import CancelJob, SubmitJob
from holovoice.tts._cache import SpeechCache

RATE = 1000


class Bench:
    """Each clause's audio is its own text, repeated to fill a second."""

    def __init__(self):
        self.jobs, self.now, self.events, self.times, self.made = JobQueue(), 0.0, [], [], []
        self.replies = ReplyQueue(self.jobs, self, SpeechCache(), RATE, SessionObserver())

    def add(self, event):
        """It stands in for the event queue."""
        self.events.append(event)
        self.times.append(self.now)

    def run(self, seconds):
        for _ in range(round(seconds * 60)):
            for order in self.jobs.take_orders():
                if isinstance(order, SubmitJob):
                    self.made.append(order.request.clause)
                    self.jobs.deliver(JobOutput(order.job, sound(order.request.clause), is_final=False))
                    self.jobs.deliver(JobOutput(order.job))
            self.replies.tick(self.now)
            self.now += 1 / 60

    def story(self):
        marks = [event for event in self.events if isinstance(event, ReplyStart | ReplyEnd)]
        return [event.text if isinstance(event, ReplyStart) else event.interrupted for event in marks]


def sound(text):
    return text.encode().ljust(2 * RATE)


def test_audio_is_whole_in_order_and_neither_late_nor_300_ms_ahead():
    bench = Bench()
    bench.replies.say("One. Two. Three. Four. Five. Six. Seven.")
    bench.run(0.5)
    assert len(bench.made) < 7
    bench.run(7)
    chunks = [
        (event, time) for event, time in zip(bench.events, bench.times, strict=True) if isinstance(event, ReplyAudio)
    ]
    assert b"".join(event.pcm for event, _ in chunks) == b"".join(map(sound, bench.made))
    for event, time in chunks:
        assert time <= event.index / RATE
        assert (event.index + len(event.pcm) / 2) / RATE - time < 0.3
    assert (bench.events[-1], bench.times[-1]) == (ReplyEnd(1, False), pytest.approx(7, abs=0.02))


def test_replies_queue_replace_cuts_in_and_hush_drops_all():
    bench = Bench()
    for text in ("A.", "B.", "C.", "D."):
        bench.replies.say(text)
    bench.run(1.5)
    bench.replies.say("Now.", replace=True)
    bench.run(1.5)
    bench.replies.drop_all()
    bench.run(3)
    assert bench.story() == ["A.", False, "B.", True, "Now.", False, "C.", True]
    assert isinstance(bench.events[-1], ReplyEnd)


def test_an_expected_reply_and_a_repeated_one_are_synthesised_once():
    bench = Bench()
    bench.replies.anticipate("Done.", 1)
    bench.replies.say("Done."), bench.replies.say("Done.")
    bench.run(3)
    assert (bench.made, bench.story()) == (["Done."], ["Done.", False] * 2)


def test_hush_cancels_synthesis():
    bench = Bench()
    bench.replies.say("Wait.")
    (order,) = bench.jobs.take_orders()
    bench.replies.drop_all()
    assert bench.jobs.take_orders() == [CancelJob(order.job)]


def test_a_failed_reply_is_reported_and_the_next_is_spoken():
    bench = Bench()
    bench.replies.say("Bad."), bench.replies.say("Good.")
    bench.jobs.deliver(JobOutput(bench.jobs.take_orders()[0].job, error=RuntimeError("no voice")))
    bench.run(2)
    assert Error("speech_failed", "no voice") in bench.events
    assert bench.story() == ["Bad.", True, "Good.", False]


def test_the_queue_is_bounded():
    bench = Bench()
    for _ in range(MAX_QUEUED_REPLIES + 1):
        bench.replies.say("Again.")
    assert [event.code for event in bench.events] == ["queue_full"]


def test_a_reply_is_announced_as_written_and_made_once_in_words():
    bench = Bench()
    bench.replies.prepare(["It costs **$5**."])
    bench.run(0.1)
    bench.replies.anticipate("Order 388.", 1, codes=["388"])
    bench.replies.say("Order 388.", codes=["388"])
    bench.replies.say("It costs **$5**.")
    bench.run(3)
    assert bench.story() == ["Order 388.", False, "It costs **$5**.", False]
    assert bench.made == ["It costs five dollars.", "Order three eight eight."]


def test_a_reply_is_read_in_the_language_of_the_session():
    bench = Bench()
    bench.replies = ReplyQueue(bench.jobs, bench, SpeechCache(), RATE, SessionObserver(), "de")
    bench.replies.say("5 mm")
    bench.run(0.1)
    assert bench.made == ["fünf Millimeter"]
