"""What a session tells its client. These are also the bridge's messages."""

from typing import Any

import msgspec

from holovoice._position import Position


class _Event(msgspec.Struct, frozen=True, kw_only=True, tag_field="type", omit_defaults=True):
    frame: int = -1  # stamped by the tick that releases it


class Speech(_Event, frozen=True, tag="speech"):
    utterance: int
    active: bool


class Command(_Event, frozen=True, kw_only=True, tag="command"):
    """A recognised command. Times are microseconds on the clock of the audio's source."""

    session: str
    utterance: int
    vocabulary: str
    intent: str
    slots: dict[str, Any]
    text: str
    confidence: float
    start_us: int
    end_us: int
    direction: dict[str, float] | None = None


class Rejected(_Event, frozen=True, kw_only=True, tag="rejected"):
    """Speech that fired no command. `reason` is for programs, and `detail` for people."""

    utterance: int
    text: str
    reason: str
    detail: str


class ReplyStart(_Event, frozen=True, tag="reply_start"):
    reply: int
    text: str
    utterance: int | None = None
    id: str | int | None = None
    position: Position | None = None


class ReplyAudio(_Event, frozen=True, tag="reply_audio"):
    reply: int
    index: int
    pcm: bytes


class ReplyEnd(_Event, frozen=True, tag="reply_end"):
    reply: int
    interrupted: bool


class LeftOut(msgspec.Struct, frozen=True):
    channel: int
    fault: str


class State(_Event, frozen=True, kw_only=True, tag="state"):
    mode: str
    wake_word: str | None
    muted: bool
    listening: bool  # a command that is begun now needs no wake word or button
    left_out: tuple[LeftOut, ...]


class Level(_Event, frozen=True, tag="level"):
    peak_db: float


class Error(_Event, frozen=True, tag="error"):
    code: str
    message: str


Event = Speech | Command | Rejected | ReplyStart | ReplyAudio | ReplyEnd | State | Level | Error
