"""The provider's events: ETW's levels and keywords, in the shape of Chrome's trace events."""

from collections.abc import Sequence
from enum import IntEnum, IntFlag
from typing import Any

import msgspec

from holovoice.trace._clock import now_us
from holovoice.trace._stages import Stage

PROVIDER = "HoloVoice"
SERVER_TRACK = 1  # the process number of what belongs to no session; each session has its own


class EtwLevel(IntEnum):
    WARNING = 3
    INFO = 4
    VERBOSE = 5


class EtwKeyword(IntFlag):
    SESSION = 0x1
    AUDIO = 0x2
    FRAME = 0x4
    INFERENCE = 0x8
    UTTERANCE = 0x10
    STAGE = 0x20
    HEADSET = 0x40


# The moments of an utterance, in their usual order.
POINTS = (
    *("speech_start", "speech_end", "capture", "arrival", "queued", "commit", "synthesis_start", "first_audio"),
    *("sent", "received", "applied", "playback_start"),
)

# By category, which is the keyword's name. Any other is INFO.
_VERBOSE = ("audio", "frame")


class TraceEvent(msgspec.Struct, omit_defaults=True, gc=False):
    """With a duration, it stands for a start and a stop. Times are microseconds on the server's clock."""

    name: str
    cat: str
    ph: str
    ts: int
    pid: int
    tid: int
    args: Any = None
    dur: int | None = None

    @property
    def level(self) -> EtwLevel:
        return EtwLevel.VERBOSE if self.cat in _VERBOSE else EtwLevel.WARNING if self.name == "lost" else EtwLevel.INFO

    @property
    def keyword(self) -> EtwKeyword:
        return EtwKeyword[self.cat.upper()]


def activity_id(session: str, utterance: int) -> str:
    """A GUID's 32 digits, from a session's 16. It is also the utterance's trace id in OpenTelemetry."""
    return f"{session}{utterance:016x}"


def instant_event(name: str, category: str, at: int, pid: int, tid: int, args: Any = None) -> TraceEvent:
    return TraceEvent(name, category, "i", at, pid, tid, args)


def span(name: str | Stage, category: str, start: int, end: int, pid: int, tid: int, args: Any = None) -> TraceEvent:
    return TraceEvent(name, category, "X", start, pid, tid, args, end - start)


def track_name(name: str, pid: int, tid: int | None = None) -> TraceEvent:
    return TraceEvent(
        "process_name" if tid is None else "thread_name", "session", "M", 0, pid, tid or 0, {"name": name}
    )


def lost(count: int) -> TraceEvent:
    return instant_event("lost", "session", now_us(), SERVER_TRACK, 1, {"count": count})


def encode_events(events: Sequence[TraceEvent]) -> bytes:
    """Items of a JSON array, one a line, so that a file cut anywhere loses one event."""
    return _encoder.encode_lines(events).replace(b"\n", b",\n")


_encoder = msgspec.json.Encoder()
