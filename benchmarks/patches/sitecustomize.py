"""With this folder on PYTHONPATH, BENCHMARK_PATCH alters the server and its worker as they start.

It is `untraced`, which takes all recording out; one of the `no-` ablations; a stage to slow by 50 ms; or `none`.
"""

import asyncio
import os
import time

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from holovoice.asr import _whisper
from holovoice.holo_bridge._outbox import Outbox
from holovoice.models._runtime import Device
from holovoice.runtime import _engine, _jobs, _live
from holovoice.runtime._job_requests import Recognize
from holovoice.runtime._jobs import Models
from holovoice.runtime._placement import Placement
from holovoice.runtime._replies import Replies
from holovoice.runtime._session import Session
from holovoice.runtime._tracer import Tracer
from holovoice.runtime._turns import Turns
from holovoice.sync._frame_clock import FrameClock
from holovoice.sync._scheduler import Scheduler
from holovoice.sync._worker import Worker
from holovoice.tts._cache import SpeechCache

DELAY_S = 0.05


def block(owner, name, when):
    original = getattr(owner, name)

    def slowed(self, *arguments):
        if when(self):
            time.sleep(DELAY_S)
        return original(self, *arguments)

    setattr(owner, name, slowed)


def defer(owner, name):
    original = getattr(owner, name)
    setattr(owner, name, lambda *arguments: asyncio.get_running_loop().call_later(DELAY_S, original, *arguments))


def slow_inference(stage):
    start = Models.start

    def slowed(self, request):
        job, is_due = start(self, request), True
        try:
            while True:
                yield (step := next(job))
                if is_due and step == stage:
                    time.sleep(DELAY_S)
                    is_due = False
        except StopIteration as stop:
            return stop.value

    Models.start = slowed


def slow_audio(name):
    """Once in each fade, since 50 ms for every packet would be an overload and not a delay."""
    hear, slowed_at = Session.hear, set()

    def noting(self, *arguments):
        utterance = self._turns._utterance
        if utterance and utterance.quiet and utterance.last_loud not in slowed_at:
            slowed_at.add(utterance.last_loud)
            self._observer.is_due = True
        hear(self, *arguments)

    Session.hear = noting
    block(Tracer, name, lambda tracer: vars(tracer).pop("is_due", False))


def slow_tick(name):
    """The tick that releases a reply's first audio."""
    if name == "stall":
        block(_live.LiveSession, "_tick", lambda live: live.session.replies.can_begin)
    else:
        block(Session, "tick", lambda session: session.replies.can_begin)


class Untraced:
    has_open_turns = False

    def __init__(self, *_, **__):
        pass


def take_out_recording():
    for name in filter(lambda name: callable(getattr(Tracer, name)) and name[0] != "_", dir(Tracer)):
        setattr(Untraced, name, lambda *_, **__: True)
    _live.Tracer, begin = Untraced, Scheduler.__init__
    Scheduler.__init__ = lambda self, clock, on_slice, background: begin(self, clock, background=background)


def recognise_only_when_awaited():
    dispatch = _live.LiveSession._dispatch

    def holding(self):
        desk, held = self.session.desk, vars(self).setdefault("held", {})
        for order in desk.take_orders():
            if isinstance(getattr(order, "request", None), Recognize):
                held[order.job] = order
            elif not held.pop(order.job, None):
                desk._orders.append(order)
        if awaited := held.pop(self.session.awaited_job, None):
            desk._orders.append(awaited)
        dispatch(self)

    _live.LiveSession._dispatch = holding


def place_in_float(provider, model, *_):
    return Placement(*[Device(folder=model.prepare_form("float"))] * 2)


match patch := os.environ["BENCHMARK_PATCH"]:
    case "untraced":
        take_out_recording()
    case "no-frame-alignment":
        FrameClock.report, Session.has_answer = lambda *_: None, False
    case "no-speculation":
        recognise_only_when_awaited()
    case "no-cached-padding":
        _whisper.MIN_WINDOW = _whisper.FULL_WINDOW
    case "no-int8":
        _jobs.place = place_in_float
    case "no-prepared-replies":
        _engine.PREPARED_REPLIES, SpeechCache.get, Replies.expect = 0, lambda *_: None, lambda *_: None
    case "ring_write" | "front_end":
        slow_audio("wrote" if patch == "ring_write" else "analysed")
    case "queue":
        defer(Worker, "send")
    case "handoff":
        defer(Worker, "_deliver")
    case "send":
        defer(Outbox, "put")
    case "decision":
        block(Turns, "_commit", lambda _: True)
    case "stall" | "tick":
        slow_tick(patch)
    case _:
        slow_inference(patch)
if patch != "untraced" and not patch.startswith("no-"):
    SpeechCache.get = lambda *_: None  # so that synthesis is on the path
