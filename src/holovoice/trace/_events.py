"""Trace events. They have the shape of Chrome's trace events, and ETW's levels and keywords."""

from collections.abc import Sequence
from enum import IntEnum, IntFlag
from typing import Any

import msgspec

from holovoice.trace._stages import Stage

SERVER_TRACK = 1  # the `pid` of what belongs to no session; each session has its own

# The names of an utterance's instant events, in their usual order.
UTTERANCE_INSTANTS = (
    "speech_start",
    "speech_end",
    "capture",
    "arrival",
    "queued",
    "commit",
    "synthesis_start",
    "first_audio",
    "sent",
    "received",
    "applied",
    "playback_start",
)

_VERBOSE_CATEGORIES = ("audio", "frame")

_encoder = msgspec.json.Encoder()


class EtwLevel(IntEnum):
    """The severity of a trace event, as Event Tracing for Windows (ETW) numbers it."""

    WARNING = 3
    INFO = 4
    VERBOSE = 5


class EtwKeyword(IntFlag):
    """The bit by which an ETW session selects a category of trace events. Each has its category's name."""

    SESSION = 0x1
    AUDIO = 0x2
    FRAME = 0x4
    INFERENCE = 0x8
    UTTERANCE = 0x10
    STAGE = 0x20
    HEADSET = 0x40


class TraceEvent(msgspec.Struct, omit_defaults=True, gc=False):
    """One event of a trace, with the fields of Chrome's Trace Event Format: an instant, a span or a track's name.

    Times are microseconds on the server's clock.
    """

    name: str
    cat: str  # the category
    ph: str  # the phase: "i" for an instant, "X" for a span, and "M" for a track's name
    ts: int
    pid: int  # the group of tracks: a session's, or the server's
    tid: int  # the track within that group
    args: Any = None
    dur: int | None = None

    @property
    def is_track_name(self) -> bool:
        return self.ph == "M"

    @property
    def level(self) -> EtwLevel:
        if self.cat in _VERBOSE_CATEGORIES:
            return EtwLevel.VERBOSE
        return EtwLevel.WARNING if self.name == "lost" else EtwLevel.INFO

    @property
    def keyword(self) -> EtwKeyword:
        return EtwKeyword[self.cat.upper()]


def activity_id(session: str, utterance: int) -> str:
    """An utterance's id: a GUID's 32 digits, from a session's 16. It is also its trace id in OpenTelemetry."""
    return f"{session}{utterance:016x}"


def instant_event(name: str, category: str, at: int, pid: int, tid: int, args: Any = None) -> TraceEvent:
    return TraceEvent(name, category, "i", at, pid, tid, args)


def span_event(
    name: str | Stage, category: str, start: int, end: int, pid: int, tid: int, args: Any = None
) -> TraceEvent:
    return TraceEvent(name, category, "X", start, pid, tid, args, end - start)


def track_name_event(name: str, pid: int, tid: int | None = None) -> TraceEvent:
    """The event that names a track, or without `tid`, a whole group of tracks."""
    kind = "process_name" if tid is None else "thread_name"
    return TraceEvent(kind, "session", "M", 0, pid, tid or 0, {"name": name})


def encode_events(events: Sequence[TraceEvent]) -> bytes:
    """Encode events as items of a JSON array, one a line, so that a file cut anywhere loses one event."""
    return _encoder.encode_lines(events).replace(b"\n", b",\n")
