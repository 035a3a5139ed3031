"""The provider's events: ETW's levels and keywords, in the shape of Chrome's trace events."""

import time
from collections.abc import Sequence
from datetime import UTC, datetime
from enum import IntEnum, IntFlag
from typing import Any

import msgspec

from holovoice.trace._stages import Stage

PROVIDER = "HoloVoice"
SERVER_TRACK = 1  # the process number of what belongs to no session; each session has its own


class Level(IntEnum):
    WARNING = 3
    INFO = 4
    VERBOSE = 5


class Keyword(IntFlag):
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


class Event(msgspec.Struct, omit_defaults=True, gc=False):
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
    def level(self) -> Level:
        return Level.VERBOSE if self.cat in _VERBOSE else Level.WARNING if self.name == "lost" else Level.INFO

    @property
    def keyword(self) -> Keyword:
        return Keyword[self.cat.upper()]


def now_us() -> int:
    """This clock is the same in every process of a machine."""
    return time.perf_counter_ns() // 1000


def utc_of(time_us: int, current_us: int) -> str:
    moment = datetime.fromtimestamp(time.time() - (current_us - time_us) / 1e6, UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def activity_id(session: str, utterance: int) -> str:
    """A GUID's 32 digits, from a session's 16. It is also the utterance's trace id in OpenTelemetry."""
    return f"{session}{utterance:016x}"


def point(name: str, category: str, at: int, pid: int, tid: int, args: Any = None) -> Event:
    return Event(name, category, "i", at, pid, tid, args)


def span(name: str | Stage, category: str, start: int, end: int, pid: int, tid: int, args: Any = None) -> Event:
    return Event(name, category, "X", start, pid, tid, args, end - start)


def track_name(name: str, pid: int, tid: int | None = None) -> Event:
    return Event("process_name" if tid is None else "thread_name", "session", "M", 0, pid, tid or 0, {"name": name})


def lost(count: int) -> Event:
    return point("lost", "session", now_us(), SERVER_TRACK, 1, {"count": count})


def as_lines(events: Sequence[Event]) -> bytes:
    """Items of a JSON array, one a line, so that a file cut anywhere loses one event."""
    return _encoder.encode_lines(events).replace(b"\n", b",\n")


_encoder = msgspec.json.Encoder()
