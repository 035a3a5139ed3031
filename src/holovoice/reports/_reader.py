"""Reads a trace a line at a time, keeping whatever a crash or a full disk has left whole."""

import codecs
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import msgspec

from holovoice._errors import HoloVoiceError
from holovoice.trace._format import (
    FOOTER_EVENT,
    FORMAT_VERSION,
    HEADER_EVENT,
    Microseconds,
    TraceHeader,
    UtteranceSummary,
)
from holovoice.trace._stages import Stage

MAX_LINE_BYTES = 1024 * 1024


class EventLine(msgspec.Struct, gc=False):
    """One event of a trace file, whose `args` are not decoded until its name shows that they are needed."""

    name: str
    ts: Microseconds
    pid: int
    cat: str = ""
    dur: Microseconds = 0
    args: msgspec.Raw = msgspec.Raw(b"{}")


class TraceMarker(msgspec.Struct):
    """A note that a client put in the trace with a `marker` message, such as the start of a task in a study."""

    utc: str
    text: str
    session: str
    label: str = ""


class _VersionArgs(msgspec.Struct):
    """The one field of the header that every format has."""

    format: int


class _TickArgs(msgspec.Struct, gc=False):
    """What reports use of a `tick` event."""

    late_us: Microseconds
    budget_us: Microseconds
    used_us: Microseconds


class _AudioArgs(msgspec.Struct, gc=False):
    """What reports use of an `audio` event."""

    network_us: Microseconds
    ring_write_us: Microseconds


class _LostArgs(msgspec.Struct):
    """How many events a `lost` event stands for."""

    count: Microseconds  # not a time, but an integer within the same bounds


_decode_line = msgspec.json.Decoder(EventLine).decode
_decode_tick = msgspec.json.Decoder(_TickArgs).decode
_decode_audio = msgspec.json.Decoder(_AudioArgs).decode
_decode_summary = msgspec.json.Decoder(UtteranceSummary).decode


class TimeSeries:
    """The values of something that is measured on every tick or packet, with their times, in compact arrays."""

    def __init__(self) -> None:
        self.times_us = array("q")
        self.values = array("f")

    def add(self, time_us: int, value: float) -> None:
        self.times_us.append(time_us)
        self.values.append(value)


@dataclass
class Trace:
    """What has been read from one trace file: its utterances, markers and time series, and any damage to it."""

    name: str
    header: TraceHeader
    opened_us: int  # at the header's UTC time
    utterances: list[UtteranceSummary] = field(default_factory=list)
    markers: list[TraceMarker] = field(default_factory=list)
    # In milliseconds, for the stages that are measured whether or not anyone speaks.
    stages: defaultdict[str, TimeSeries] = field(default_factory=lambda: defaultdict(TimeSeries))
    budget_shares: TimeSeries = field(default_factory=TimeSeries)  # of the ticks that saw inference
    lost: int = 0  # events
    damaged: int = 0  # lines
    is_closed: bool = False

    @property
    def timed(self) -> list[UtteranceSummary]:
        """The spoken commands, which are all that latency figures count."""
        return [utterance for utterance in self.utterances if utterance.is_timed]

    def warnings(self) -> Iterator[str]:
        if not self.is_closed:
            yield f"{self.name} has no ending: its server is still running or crashed, or the file was cut short"
        if self.lost:
            yield f"{self.name} lacks {self.lost} events, which its server could not write"
        for what, count in Counter(utterance.awaited for utterance in self.timed if utterance.awaited).items():
            yield f"in {self.name}, {count} answers still lacked their `{what}`, so they took longer than it shows"
        if self.damaged:
            yield f"{self.name} has {self.damaged} damaged lines, which are left out"


def read_trace_file(path: Path) -> Trace:
    try:
        with path.open("rb") as file:
            return read_trace(file, str(path))
    except OSError as error:
        raise HoloVoiceError(f"{path}: {error.strerror}") from error


def read_trace(file: BinaryIO, name: str) -> Trace:
    trace = _read_header(file, name)
    for text, line in event_lines(file):
        try:
            if line:
                _add_event(trace, line)
            elif text.endswith(b"\n"):  # without that, it is only where the file was cut
                trace.damaged += 1
        except (ValueError, RecursionError):
            trace.damaged += 1
    trace.utterances.sort(key=lambda utterance: utterance.speech_end_us)
    trace.markers.sort(key=lambda marker: marker.utc)
    return trace


def event_lines(file: BinaryIO) -> Iterator[tuple[bytes, EventLine | None]]:
    """The text of each event's line, with the event, or with None where it cannot be decoded."""
    while text := file.readline(MAX_LINE_BYTES):
        if len(text) == MAX_LINE_BYTES:
            while text and not text.endswith(b"\n"):  # skip the rest of a line that is too long
                text = file.readline(MAX_LINE_BYTES)
            yield b"\n", None
        elif item := text.strip(b"[], \t\r\n"):
            try:
                yield text, _decode_line(item)
            except (ValueError, RecursionError):
                yield text, None


def _read_header(file: BinaryIO, name: str) -> Trace:
    first_line = file.readline(16).removeprefix(codecs.BOM_UTF8)
    if not first_line:
        raise HoloVoiceError(f"{name} is empty, and so not a HoloVoice trace")
    if first_line.strip() == b"[":
        text, line = next(event_lines(file), (b"", None))
        if line and line.name == HEADER_EVENT and (header := _decode_header(line, name)):
            return Trace(name, header, line.ts)
        if HEADER_EVENT.encode() in text:
            raise HoloVoiceError(f"{name} is a trace whose header is damaged or cut short")
    raise HoloVoiceError(
        f"{name} is not a HoloVoice trace, or has been reformatted; record one with --trace, or `holovoice trace dump`"
    )


def _decode_header(line: EventLine, name: str) -> TraceHeader | None:
    try:
        version = msgspec.json.decode(line.args, type=_VersionArgs).format
        if version > FORMAT_VERSION:
            raise HoloVoiceError(f"{name} has trace format {version}, and needs a later release of HoloVoice")
        return msgspec.json.decode(line.args, type=TraceHeader)
    except (ValueError, RecursionError):
        return None


def _add_event(trace: Trace, line: EventLine) -> None:
    if line.name == "tick" and line.cat == "frame":
        tick = _decode_tick(line.args)
        trace.stages[Stage.STALL].add(line.ts, tick.late_us / 1000)
        if tick.used_us > 0 and tick.budget_us > 0:
            trace.budget_shares.add(line.ts, tick.used_us / tick.budget_us)
    elif line.name == "audio":
        audio = _decode_audio(line.args)
        trace.stages[Stage.NETWORK_UP].add(line.ts, audio.network_us / 1000)
        trace.stages[Stage.RING_WRITE].add(line.ts, audio.ring_write_us / 1000)
        trace.stages[Stage.FRONT_END].add(line.ts, (line.dur - audio.ring_write_us) / 1000)
    elif line.name == "utterance":
        trace.utterances.append(_decode_summary(line.args))
    elif line.name == "marker":
        trace.markers.append(msgspec.json.decode(line.args, type=TraceMarker))
    elif line.name == "lost":
        trace.lost += msgspec.json.decode(line.args, type=_LostArgs).count
    elif line.name == FOOTER_EVENT:
        trace.is_closed = True
