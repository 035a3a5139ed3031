"""What a trace file stores besides plain events. Fields may be added; none may change its meaning."""

from typing import Annotated, Any

import msgspec

from holovoice.trace._clock import now_us, utc_of
from holovoice.trace._events import SERVER_TRACK, encode_events, instant_event, track_name

FORMAT = 1
FIRST_EVENT, LAST_EVENT = "holovoice_trace", "end"

Ms = Annotated[float, msgspec.Meta(ge=-1e10, le=1e10)]
Us = Annotated[int, msgspec.Meta(ge=-(2**60), le=2**60)]


class TraceHeader(msgspec.Struct, frozen=True):
    format: int = FORMAT
    utc: str = ""  # at the header event's own time
    machine: dict[str, Any] = {}
    settings: dict[str, Any] = {}


class StoredSpan(msgspec.Struct, frozen=True, array_like=True):
    stage: str
    start_ms: Ms
    end_ms: Ms
    discarded: bool = False  # part of a speculative job whose result was not used

    @property
    def ms(self) -> float:
        return self.end_ms - self.start_ms


class UtteranceSummary(msgspec.Struct, kw_only=True, omit_defaults=True):
    """One utterance. Times in milliseconds run from the end of its speech."""

    activity: str
    session: str
    utterance: int
    outcome: str  # command, rejected, and others that docs/tracing.md lists
    utc: str
    speech_end_us: Us
    label: str = ""
    marker: str = ""  # the latest
    markers: list[str] = []  # those since the utterance before
    typed: bool = False
    speech_ms: Ms = 0
    reason: str = ""
    confidence: float | None = None

    # Only on request.
    text: str = ""
    intent: str = ""
    slots: dict[str, Any] = {}
    reply: str = ""

    command_ms: Ms | None = None  # or the rejection, sent
    reply_ms: Ms | None = None
    applied_ms: Ms | None = None
    playback_ms: Ms | None = None
    total_ms: Ms | None = None  # the latest of those four
    awaited: str = ""  # what had not come when this was written, so that `total_ms` is only a lower bound
    unexplained_ms: Ms = 0
    path: list[StoredSpan] = []  # the critical path to `total_ms`
    beside: list[StoredSpan] = []  # what ran off that path
    spent_ms: dict[str, Ms] = {}  # by stage, with what was hidden behind another
    tries: int = 0
    overload_step: int = 0
    priority: str = "normal"
    discarded_ms: Ms = 0
    clock_error_ms: Ms | None = None

    frame_ms: Ms = 0
    first_frame: int = 0  # the first after the end of speech
    first_frame_ms: Ms = 0
    applied_frame: int | None = None

    @property
    def is_timed(self) -> bool:
        return self.outcome == "command" and not self.typed and self.total_ms is not None

    def on_path(self) -> dict[str, float]:
        times: dict[str, float] = {}
        for segment in self.path:
            times[segment.stage] = times.get(segment.stage, 0) + segment.ms
        return times


def encode_header(machine: dict[str, Any], settings: dict[str, Any]) -> bytes:
    now = now_us()
    first = instant_event(
        FIRST_EVENT, "session", now, SERVER_TRACK, 1, TraceHeader(FORMAT, utc_of(now, now), machine, settings)
    )
    return b"[\n" + encode_events([first, track_name("HoloVoice", SERVER_TRACK), track_name("worker", SERVER_TRACK, 1)])


def encode_footer() -> bytes:
    return msgspec.json.encode(instant_event(LAST_EVENT, "session", now_us(), SERVER_TRACK, 1)) + b"\n]\n"
