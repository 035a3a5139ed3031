"""Copies some of a trace's sessions to a new trace."""

from collections.abc import Collection, Iterator
from io import BufferedWriter
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from holovoice._errors import HoloVoiceError
from holovoice.reports._reader import event_lines
from holovoice.trace._events import SERVER_TRACK
from holovoice.trace._format import HEADER_EVENT
from holovoice.trace.sinks._file import create_trace_file


def copy_sessions(source: Path, target: Path, sessions: Collection[str], extra_settings: dict[str, Any]) -> None:
    """Copy these sessions and the worker's part in their time, and add to the header's settings."""
    try:
        with source.open("rb") as file, BufferedWriter(create_trace_file(target)) as copy:
            copy.writelines(_kept_lines(file, sessions, extra_settings))
    except OSError as error:
        raise HoloVoiceError(f"cannot copy {source} to {target}: {error.strerror}") from error


def _kept_lines(file: BinaryIO, sessions: Collection[str], extra_settings: dict[str, Any]) -> Iterator[bytes]:
    began_by_pid = _session_starts(file, sessions)
    first_us = min(began_by_pid.values(), default=0)
    file.seek(0)
    yield b"[\n"
    text = b""
    for text, line in event_lines(file):
        if not line:
            continue
        is_earlier_inference = line.cat == "inference" and line.ts < first_us
        if line.name == HEADER_EVENT:
            header = msgspec.json.decode(text.rstrip(b",\r\n"))
            header["args"]["settings"] |= extra_settings
            yield msgspec.json.encode(header) + b",\n"
        elif line.pid in began_by_pid or (line.pid == SERVER_TRACK and not is_earlier_inference):
            yield text
    if text.endswith(b"}\n"):  # only the footer has no comma
        yield b"]\n"


def _session_starts(file: BinaryIO, sessions: Collection[str]) -> dict[int, int]:
    """When each of these sessions is first seen, by the `pid` of its tracks."""
    began_by_pid: dict[int, int] = {}
    for _, line in event_lines(file):
        if line and line.name in ("session", "utterance") and msgspec.json.decode(line.args)["session"] in sessions:
            began_by_pid[line.pid] = min(line.ts, began_by_pid.get(line.pid, line.ts))
    return began_by_pid
