"""Cut a trace down to some of its sessions."""

from collections.abc import Collection, Iterator
from io import BufferedWriter
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from holovoice._errors import HoloVoiceError
from holovoice.reports._reader import lines
from holovoice.trace._events import SERVER_TRACK
from holovoice.trace._format import FIRST_EVENT
from holovoice.trace.sinks._file import create


def keep_sessions(source: Path, target: Path, sessions: Collection[str], settings: dict[str, Any]) -> None:
    """Copy these sessions and the worker's part in their time, and add to the settings."""
    try:
        with source.open("rb") as file, BufferedWriter(create(target)) as excerpt:
            excerpt.writelines(_excerpt(file, sessions, settings))
    except OSError as error:
        raise HoloVoiceError(f"cannot copy {source} to {target}: {error.strerror}") from error


def _excerpt(file: BinaryIO, sessions: Collection[str], settings: dict[str, Any]) -> Iterator[bytes]:
    began: dict[int, int] = {}
    for _, line in lines(file):
        if line and line.name in ("session", "utterance") and msgspec.json.decode(line.args)["session"] in sessions:
            began[line.pid] = min(line.ts, began.get(line.pid, line.ts))
    first = min(began.values(), default=0)
    file.seek(0)
    yield b"[\n"
    text = b""
    for text, line in lines(file):
        if not line:
            continue
        if line.name == FIRST_EVENT:
            event = msgspec.json.decode(text.rstrip(b",\r\n"))
            event["args"]["settings"] |= settings
            yield msgspec.json.encode(event) + b",\n"
        elif line.pid in began or (line.pid == SERVER_TRACK and (line.cat != "inference" or line.ts >= first)):
            yield text
    if text.endswith(b"}\n"):
        yield b"]\n"
