"""Read a trace a line at a time, keeping whatever a crash or a full disk has left whole."""

import codecs
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import msgspec

from holovoice._errors import HoloVoiceError
from holovoice.trace._format import FIRST_EVENT, FORMAT, LAST_EVENT, TraceHeader, Us, UtteranceSummary
from holovoice.trace._stages import Stage

MAX_LINE_BYTES = 1024 * 1024


class EventLine(msgspec.Struct, gc=False):
    name: str
    ts: Us
    pid: int
    cat: str = ""
    dur: Us = 0
    args: msgspec.Raw = msgspec.Raw(b"{}")


class TraceMarker(msgspec.Struct):
    utc: str
    text: str
    session: str
    label: str = ""


class _Version(msgspec.Struct):
    format: int


class _Tick(msgspec.Struct, gc=False):
    late_us: Us
    budget_us: Us
    used_us: Us


class _Audio(msgspec.Struct, gc=False):
    network_us: Us
    ring_write_us: Us


class _Lost(msgspec.Struct):
    count: Us


class TimeSeries:
    """What is measured all the time, whether or not anyone speaks."""

    def __init__(self) -> None:
        self.times_us, self.values = array("q"), array("f")

    def add(self, time_us: int, value: float) -> None:
        self.times_us.append(time_us)
        self.values.append(value)


@dataclass
class Trace:
    name: str
    header: TraceHeader
    opened_us: int  # at the header's UTC time
    utterances: list[UtteranceSummary] = field(default_factory=list)
    markers: list[TraceMarker] = field(default_factory=list)
    stages: defaultdict[str, TimeSeries] = field(default_factory=lambda: defaultdict(TimeSeries))  # in milliseconds
    budget_shares: TimeSeries = field(default_factory=TimeSeries)  # of the ticks that saw inference
    lost: int = 0
    damaged: int = 0
    is_closed: bool = False

    @property
    def timed(self) -> list[UtteranceSummary]:
        return [each for each in self.utterances if each.is_timed]

    def warnings(self) -> Iterator[str]:
        if not self.is_closed:
            yield f"{self.name} has no ending: its server is still running or crashed, or the file was cut short"
        if self.lost:
            yield f"{self.name} lacks {self.lost} events, which its server could not write"
        for what, count in Counter(each.awaited for each in self.timed if each.awaited).items():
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
    trace = _begin(file, name)
    for text, line in lines(file):
        try:
            if line:
                _take(trace, line)
            elif text.endswith(b"\n"):  # without that, it is only where the file was cut
                trace.damaged += 1
        except (ValueError, RecursionError):
            trace.damaged += 1
    trace.utterances.sort(key=lambda each: each.speech_end_us)
    trace.markers.sort(key=lambda each: each.utc)
    return trace


def lines(file: BinaryIO) -> Iterator[tuple[bytes, EventLine | None]]:
    """Each event's line, with None where it cannot be read."""
    while text := file.readline(MAX_LINE_BYTES):
        if len(text) == MAX_LINE_BYTES:
            while not text.endswith(b"\n") and (text := file.readline(MAX_LINE_BYTES)):
                pass
            yield b"\n", None
        elif item := text.strip(b"[], \t\r\n"):
            try:
                yield text, _decode_line(item)
            except (ValueError, RecursionError):
                yield text, None


def _begin(file: BinaryIO, name: str) -> Trace:
    first = file.readline(16).removeprefix(codecs.BOM_UTF8)
    if not first:
        raise HoloVoiceError(f"{name} is empty, and so not a HoloVoice trace")
    text, line = next(lines(file), (b"", None)) if first.strip() == b"[" else (b"", None)
    if line and line.name == FIRST_EVENT:
        try:
            if (version := msgspec.json.decode(line.args, type=_Version).format) > FORMAT:
                raise HoloVoiceError(f"{name} has trace format {version}, and needs a later release of HoloVoice")
            return Trace(name, msgspec.json.decode(line.args, type=TraceHeader), line.ts)
        except (ValueError, RecursionError):
            pass
    if FIRST_EVENT.encode() in text:
        raise HoloVoiceError(f"{name} is a trace whose header is damaged or cut short")
    raise HoloVoiceError(
        f"{name} is not a HoloVoice trace, or has been reformatted; record one with --trace, or `holovoice trace dump`"
    )


def _take(trace: Trace, line: EventLine) -> None:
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
        trace.lost += msgspec.json.decode(line.args, type=_Lost).count
    elif line.name == LAST_EVENT:
        trace.is_closed = True


_decode_line = msgspec.json.Decoder(EventLine).decode
_decode_tick = msgspec.json.Decoder(_Tick).decode
_decode_audio = msgspec.json.Decoder(_Audio).decode
_decode_summary = msgspec.json.Decoder(UtteranceSummary).decode
