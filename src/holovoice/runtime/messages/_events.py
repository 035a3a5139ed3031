"""What a session tells its client. These are also the bridge's messages."""

from typing import Any

import msgspec

from holovoice._position import Position
from holovoice.runtime.messages._requests import Id, Ray


class _Event(msgspec.Struct, frozen=True, kw_only=True, tag_field="type", omit_defaults=True):
    frame: int = -1  # stamped by the tick that releases it


class Speech(_Event, frozen=True, tag="speech"):
    utterance: int
    active: bool


class Pointer(msgspec.Struct, frozen=True, omit_defaults=True):
    """What one pointing word of a command stood for."""

    word: str
    source: str  # gaze, hand, memory or none
    object: Id | None = None
    point: Position | None = None
    ray: Ray | None = None
    time_us: int | None = None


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
    target: Id | None = None
    pointers: tuple[Pointer, ...] = ()


class Rejected(_Event, frozen=True, kw_only=True, tag="rejected"):
    """Speech that fired no command. `reason` is for programs, and `detail` for people."""

    utterance: int
    text: str
    reason: str
    detail: str
    answered: bool = False  # a question, a handler or the chat endpoint took it up
    retry_after_ms: int | None = None


class Transcript(_Event, frozen=True, tag="transcript"):
    utterance: int
    text: str
    final: bool
    start_us: int
    end_us: int


class DictationState(_Event, frozen=True, tag="dictation"):
    active: bool
    mode: str
    reason: str | None = None


class Choice(msgspec.Struct, frozen=True):
    vocabulary: str
    intent: str
    slots: dict[str, Any]
    text: str


class Question(_Event, frozen=True, tag="question"):
    utterance: int
    kind: str
    text: str
    choices: tuple[Choice, ...]
    slot: str | None = None


class QuestionEnd(_Event, frozen=True, tag="question_end"):
    utterance: int
    reason: str


class Offer(msgspec.Struct, frozen=True):
    vocabulary: str
    intent: str
    example: str


class Help(_Event, frozen=True, tag="help"):
    commands: tuple[Offer, ...]
    total: int
    utterance: int | None = None


class VocabularyReady(_Event, frozen=True, tag="vocabulary_ready"):
    id: str


class AnchorGone(_Event, frozen=True, tag="anchor_gone"):
    id: Id
    reason: str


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
    id: str | None = None  # of the vocabulary that was refused
    retry_after_ms: int | None = None


_OfWords = (
    Command | Rejected | Transcript | DictationState | Question | QuestionEnd | Help | VocabularyReady | AnchorGone
)
Event = _OfWords | Speech | ReplyStart | ReplyAudio | ReplyEnd | State | Level | Error
