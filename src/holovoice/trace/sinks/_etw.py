"""Writes trace events to Event Tracing for Windows (ETW). Its library loads on Windows only."""

import logging
import sys
from typing import Any
from uuid import UUID

import msgspec

from holovoice.trace._clock import now_us
from holovoice.trace._events import TraceEvent

PROVIDER_NAME = "HoloVoice"

_OPCODE_INFO = 0
_OPCODE_START = 1
_OPCODE_STOP = 2
_MAX_TEXT_LENGTH = 1000  # an event holds 64 KB at most

log = logging.getLogger(__name__)


def open_etw() -> "EtwWriter | None":
    return EtwWriter() if sys.platform == "win32" else None


class EtwWriter:
    """Writes trace events to ETW as a TraceLogging provider. A span becomes a start event and a stop event."""

    def __init__(self) -> None:
        import traceloggingdynamic

        self.provider = traceloggingdynamic.Provider(PROVIDER_NAME.encode())
        self._builder = traceloggingdynamic.EventBuilder()
        self.lost = 0
        self.refresh()

    def refresh(self) -> None:
        """Ask again whether any ETW session is listening."""
        self.is_enabled: bool = self.provider.is_enabled()

    def write(self, event: TraceEvent) -> None:
        if event.is_track_name or not self.provider.is_enabled(event.level, event.keyword):
            return
        fields = event.args or {}
        if not isinstance(fields, dict):
            fields = msgspec.structs.asdict(fields)
        if event.dur is None:
            self._write(event, _OPCODE_INFO, event.ts, fields)
        else:
            self._write(event, _OPCODE_START, event.ts, fields)
            self._write(event, _OPCODE_STOP, event.ts + event.dur, {**fields, "duration_us": event.dur})

    def _write(self, event: TraceEvent, opcode: int, time_us: int, fields: dict[str, Any]) -> None:
        builder = self._builder
        builder.reset(str(event.name).encode(), event.level, event.keyword, opcode)
        # ETW's own stamp is the moment of writing, which is `age_us` after what is described.
        common = {"time_us": time_us, "age_us": now_us() - time_us, "track": event.pid}
        for name, value in (common | fields).items():
            if isinstance(value, str):
                builder.add_str8(name.encode(), value[:_MAX_TEXT_LENGTH])
            elif isinstance(value, bool):
                builder.add_bool32(name.encode(), value)
            elif isinstance(value, float) or (isinstance(value, int) and name.endswith("_ms")):
                builder.add_float64(name.encode(), value)
            elif isinstance(value, int):
                builder.add_int64(name.encode(), max(-(2**63), min(value, 2**63 - 1)))
        activity = UUID(fields["activity"]) if "activity" in fields else None
        if status := self.provider.write(builder, activity):
            self.lost += 1
            if self.lost == 1:
                log.warning("Trace events for ETW are being lost: Windows error %d", status)
