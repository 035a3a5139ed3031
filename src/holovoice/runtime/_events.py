"""What a session tells its client. These are also the bridge's messages."""

from typing import Any

import msgspec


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


class ReplyAudio(_Event, frozen=True, tag="reply_audio"):
    reply: int
    index: int
    pcm: bytes


class ReplyEnd(_Event, frozen=True, tag="reply_end"):
    reply: int
    interrupted: bool


class Error(_Event, frozen=True, tag="error"):
    code: str
    message: str


Event = Speech | Command | Rejected | ReplyStart | ReplyAudio | ReplyEnd | Error
