"""Protocol version 1: the messages that concern a connection, and the encoding of all messages. It does no I/O.

The messages that concern a session are in `runtime/messages`. Class names are the published schema's, so they may not
change.
"""

from typing import Annotated, Literal, get_args

import msgspec
import numpy as np

from holovoice._arrays import from_pcm
from holovoice._position import Position
from holovoice.audio.array._geometry import MicPositions
from holovoice.audio.array._profile import Profile
from holovoice.audio.dsp._format import MAX_CHANNELS, MAX_RATE, MIN_RATE
from holovoice.audio.io._source import AudioChunk
from holovoice.holo_bridge._framing import DOWNLINK_HEADER, PROTOCOL_VERSION, UPLINK_HEADER
from holovoice.runtime.messages import _limits as limits
from holovoice.runtime.messages._aim import Aim, AimSample, Ray
from holovoice.runtime.messages._events import Event, ReplyAudio, State
from holovoice.runtime.messages._listening import Listen
from holovoice.runtime.messages._priority_class import PriorityClass
from holovoice.runtime.messages._requests import ClientRequest, Id, Label, Say, Text

_SAMPLE_BYTES = {"s16le": 2, "f32le": 4}

_Number = Annotated[int, msgspec.Meta(ge=-(2**53), le=2**53)]
_Time = Annotated[float, msgspec.Meta(ge=-(2**63), le=2**63)]  # a browser's is not whole


class Limits(msgspec.Struct, frozen=True):
    """The limits of size and rate that the server holds a client to, as `welcome` reports them."""

    audio_message_bytes: int = 1024 * 1024
    json_message_bytes: int = 256 * 1024
    text_chars: int = limits.MAX_TEXT_CHARS
    queued_replies: int = limits.MAX_QUEUED_REPLIES
    requests_per_second: int = 50  # more are refused
    request_burst: int = 200
    messages_per_second: int = 2000  # all messages; more are slowed
    unread_bytes: int = 4 * 1024 * 1024  # of events that the client has not read, before it is dropped
    clients: int = 64
    label_chars: int = limits.MAX_LABEL_CHARS  # of a label, a marker, an id or a name
    vocabularies: int = limits.MAX_VOCABULARIES
    vocabulary_chars: int = limits.MAX_VOCABULARY_CHARS
    scene_things: int = limits.MAX_SCENE_ITEMS
    scene_name_chars: int = limits.MAX_SCENE_NAME_CHARS
    scene_context_chars: int = limits.MAX_SCENE_CONTEXT_CHARS


LIMITS = Limits()


class ProtocolError(Exception):
    """A refusal of a client or of one of its messages, which is sent to it as an `error`."""

    def __init__(self, code: str, message: str, retry_after_s: float = 0) -> None:
        super().__init__(message)
        self.code = code
        self.retry_after_s = retry_after_s


class _Message(msgspec.Struct, frozen=True, tag_field="type"):
    """The base of a connection's own messages. Its tag is the `type` field of the JSON message."""


class AudioFormat(msgspec.Struct, frozen=True):
    """The rate, channels and sample type of an audio stream."""

    rate: Annotated[int, msgspec.Meta(ge=MIN_RATE, le=MAX_RATE)]
    channels: Annotated[int, msgspec.Meta(ge=1, le=MAX_CHANNELS)]
    format: Literal["s16le", "f32le"]


class Capture(AudioFormat, frozen=True):
    """The format of a client's microphone stream, and where its microphones are."""

    mics: Annotated[MicPositions, msgspec.Meta(max_length=MAX_CHANNELS)] | None = None


class Hello(_Message, frozen=True, tag="hello"):
    """A client's first message: its audio format, its credentials and its options."""

    protocol: int
    audio: Capture
    frame_rate: Annotated[float, msgspec.Meta(ge=1, le=1000)] | None = None
    token: str | None = None
    local_renderer: bool | None = None
    label: Label | None = None
    clock_sync: bool | None = None
    profile: Profile | None = None
    listen: Listen | None = None
    code: Label | None = None
    heartbeat_ms: Annotated[float, msgspec.Meta(ge=100, le=60_000)] | None = None
    timings: bool | None = None


class Frame(_Message, frozen=True, tag="frame"):
    """A client's report of one rendered frame: its time, its work, and where the wearer looks and points."""

    frame: _Number
    time_us: _Time
    work_us: Annotated[float, msgspec.Meta(ge=0, le=2**53)] | None = None
    gaze: Id | None = None
    gaze_point: Position | None = None
    gaze_ray: Ray | None = None
    hand: Id | None = None
    hand_point: Position | None = None
    hand_ray: Ray | None = None

    @property
    def aim(self) -> AimSample:
        gaze = _aim(self.gaze, self.gaze_point, self.gaze_ray)
        return AimSample(round(self.time_us), gaze, _aim(self.hand, self.hand_point, self.hand_ray))


def _aim(id: Id | None, point: Position | None, ray: Ray | None) -> Aim | None:
    id = None if id == "" else id
    return None if id is None and not point and not ray else Aim(id, point, ray)


class Clock(_Message, frozen=True, tag="clock"):
    """A client's answer to a `ClockRequest`, with the time on its own clock."""

    id: int
    time_us: _Time
    received_us: _Time | None = None


class Applied(_Message, frozen=True, tag="applied"):
    """A client's report of when it showed a command's effect, for the latency trace."""

    utterance: int
    time_us: _Time
    received_us: _Time | None = None
    frame: _Number | None = None


class Playing(_Message, frozen=True, tag="playing"):
    """A client's report of when a reply began to sound, for the latency trace."""

    reply: int
    time_us: _Time
    received_us: _Time | None = None


class Marker(_Message, frozen=True, tag="marker"):
    """A client's note of a moment, to be shown in the trace."""

    text: Label
    time_us: _Time | None = None


class Synthesize(_Message, frozen=True, tag="synthesize"):
    """A client's request for a text's audio, as data and not as a spoken reply."""

    text: Label


class Welcome(_Message, frozen=True, omit_defaults=True, tag="welcome"):
    """The server's answer to `Hello`: the session's id, the replies' format and the limits."""

    protocol: int
    session: str
    reply_audio: AudioFormat
    provider: str
    limits: Limits
    providers: dict[str, str]
    state: State
    frame: int
    priority: PriorityClass
    token: str | None = None  # in return for the pairing code


class Alive(_Message, frozen=True, tag="alive"):
    """The server's heartbeat, for a client that asked for one."""

    frame: int


class Synthesized(_Message, frozen=True, tag="synthesized"):
    """The server's answer to `Synthesize`: the text's 16-bit audio."""

    text: str
    pcm: bytes
    frame: int


class Stretch(msgspec.Struct, frozen=True):
    """One stage of an answer's critical path, as listed in `Timing`."""

    stage: str
    kind: str
    start_ms: float
    end_ms: float


class Timing(_Message, frozen=True, omit_defaults=True, tag="timing"):
    """The server's account of where one answer's milliseconds went, for a client that asked for it."""

    utterance: int
    path: tuple[Stretch, ...]
    frame: int
    command_ms: float | None = None
    applied_ms: float | None = None
    reply_ms: float | None = None
    playback_ms: float | None = None


class ClockRequest(_Message, frozen=True, tag="clock"):
    """The server's request for the time on a client's clock, with which it aligns the two."""

    id: int
    frame: int


class _Envelope(msgspec.Struct):
    """The fields of a JSON message that are read first, to tell its type."""

    type: str
    protocol: msgspec.Raw = msgspec.Raw(b"1")


ClientMessage = Hello | Frame | ClientRequest | Marker | Synthesize | Clock | Applied | Playing
ServerMessage = Event | Welcome | ClockRequest | Alive | Timing | Synthesized
_TYPES: dict[str, type[ClientMessage]] = {kind.__struct_config__.tag: kind for kind in get_args(ClientMessage)}


def decode_json(text: str) -> ClientMessage:
    data = text.encode()
    _check_size(len(data), LIMITS.json_message_bytes, "a JSON message")
    kind = "message"
    try:
        envelope = msgspec.json.decode(data, type=_Envelope)
        if (kind := envelope.type) not in _TYPES:
            raise ProtocolError("unknown_type", f"this server takes {', '.join(_TYPES)}, not {kind[:40]!r}")
        if kind == "hello" and bytes(envelope.protocol) != b"%d" % PROTOCOL_VERSION:
            raise ProtocolError("unsupported_protocol", f"this server speaks protocol {PROTOCOL_VERSION}")
        message = msgspec.json.decode(data, type=_TYPES[kind])
    except (msgspec.DecodeError, RecursionError) as error:
        raise ProtocolError("bad_message", f"invalid {kind}: {error}"[:300]) from None
    if isinstance(message, Say | Text) and len(message.text) > LIMITS.text_chars:
        raise ProtocolError(
            "too_large", f"the text has {len(message.text)} characters; the limit is {LIMITS.text_chars}"
        )
    return message


def decode_audio(data: bytes, audio: AudioFormat) -> AudioChunk:
    _check_size(len(data), LIMITS.audio_message_bytes, "an audio message")
    width = _SAMPLE_BYTES[audio.format] * audio.channels
    if len(data) < UPLINK_HEADER.size or (len(data) - UPLINK_HEADER.size) % width:
        raise ProtocolError(
            "bad_audio", f"{len(data)} bytes are not a 16-byte header and whole samples of {width} bytes"
        )
    body = memoryview(data)[UPLINK_HEADER.size :]
    samples = from_pcm(body) if audio.format == "s16le" else np.frombuffer(body, "<f4")
    if audio.format == "f32le" and not np.isfinite(samples).all():
        raise ProtocolError("bad_audio", "the audio holds a NaN or an infinity")
    index, time_us = UPLINK_HEADER.unpack_from(data)
    return AudioChunk(samples.reshape(-1, audio.channels), index, time_us)


def encode(event: ServerMessage) -> str | bytes:
    if isinstance(event, ReplyAudio):
        return DOWNLINK_HEADER.pack(event.reply, event.index) + event.pcm
    return msgspec.json.encode(event).decode()


def _check_size(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise ProtocolError("too_large", f"{what} has {size} bytes; the limit is {limit}")
