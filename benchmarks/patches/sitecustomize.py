"""With this folder on PYTHONPATH, BENCHMARK_PATCH alters the server and its worker as they start.

It is `untraced`, which takes all recording out; one of the `no-` ablations; a stage to slow by 50 ms; or `none`.
"""

import asyncio
import os
import time

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from holovoice.asr.whisper import _model
from holovoice.holo_bridge.transport._send_queue import SendQueue
from holovoice.models._onnx_runtime import ComputeDevice
from holovoice.runtime.drivers import _live
from holovoice.runtime.engine import _engine
from holovoice.runtime.inference import _setup
from holovoice.runtime.inference._job_runner import JobRunner
from holovoice.runtime.inference._placement import DevicePlacement
from holovoice.runtime.inference._requests import Recognize
from holovoice.runtime.session._session import Session
from holovoice.runtime.session.queues._replies import ReplyQueue
from holovoice.runtime.session.turns._endpointer import Endpointer
from holovoice.runtime.tracing._tracer import SessionTracer
from holovoice.sync.clock._frame_clock import FrameClock
from holovoice.sync.scheduler._edf import EdfScheduler
from holovoice.sync.worker._process import WorkerProcess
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
    start = JobRunner.start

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

    JobRunner.start = slowed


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
    block(SessionTracer, name, lambda tracer: vars(tracer).pop("is_due", False))


def slow_tick(name):
    """The tick that releases a reply's first audio."""
    if name == "stall":
        block(_live.LiveSession, "_tick", lambda live: live.session.replies.can_begin)
    else:
        block(Session, "tick", lambda session: session.replies.can_begin)


class Untraced:
    has_open_utterances = False

    def __init__(self, *_, **__):
        pass


def take_out_recording():
    for name in filter(lambda name: callable(getattr(SessionTracer, name)) and name[0] != "_", dir(SessionTracer)):
        setattr(Untraced, name, lambda *_, **__: True)
    _live.Tracer, begin = Untraced, EdfScheduler.__init__
    EdfScheduler.__init__ = lambda self, clock, on_slice, background: begin(self, clock, background=background)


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
    return DevicePlacement(*[ComputeDevice(folder=model.prepare_precision("float"))] * 2)


match patch := os.environ["BENCHMARK_PATCH"]:
    case "untraced":
        take_out_recording()
    case "no-frame-alignment":
        FrameClock.report, Session.has_answer = lambda *_: None, False
    case "no-speculation":
        recognise_only_when_awaited()
    case "no-cached-padding":
        _model.MIN_WINDOW = _model.FULL_WINDOW
    case "no-int8":
        _setup.place = place_in_float
    case "no-prepared-replies":
        _engine.PREPARED_REPLIES, SpeechCache.get, ReplyQueue.expect = 0, lambda *_: None, lambda *_: None
    case "ring_write" | "front_end":
        slow_audio("on_audio_written" if patch == "ring_write" else "on_audio_analysed")
    case "queue":
        defer(WorkerProcess, "send")
    case "handoff":
        defer(WorkerProcess, "_deliver")
    case "send":
        defer(SendQueue, "put")
    case "decision":
        block(Endpointer, "_commit", lambda _: True)
    case "stall" | "tick":
        slow_tick(patch)
    case _:
        slow_inference(patch)
if patch != "untraced" and not patch.startswith("no-"):
    SpeechCache.get = lambda *_: None  # so that synthesis is on the path
