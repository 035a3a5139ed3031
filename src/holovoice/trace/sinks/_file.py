"""Write a trace file, which is whole up to its last line at any moment."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from io import BufferedWriter, FileIO
from pathlib import Path

from holovoice._errors import HoloVoiceError
from holovoice.trace._events import TraceEvent, encode_events
from holovoice.trace._format import FIRST_EVENT, encode_footer

log = logging.getLogger(__name__)


def holds_trace(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return FIRST_EVENT.encode() in file.read(64)


def check_trace_path(path: Path) -> bool:
    """Refuse a file that holds something else. Return whether a trace is there."""
    try:
        if path.is_dir() or not path.parent.is_dir():
            cause = "it is a folder" if path.is_dir() else f"there is no folder {path.parent}"
            raise HoloVoiceError(f"cannot write {path}: {cause}")
        if not path.is_file() or not path.stat().st_size:
            return False
        if holds_trace(path):
            return True
    except OSError as error:
        raise HoloVoiceError(f"cannot write {path}: {error.strerror}") from error
    raise HoloVoiceError(f"{path} exists and is not a trace, so it is left alone; choose another name")


def create(path: Path) -> FileIO:
    """The trace that was there is kept, since a restart after a crash would otherwise destroy the evidence."""
    try:
        if check_trace_path(path) and _has_session(path):
            kept = path.with_name(f"{path.stem}.previous{path.suffix}")
            check_trace_path(kept)
            path.replace(kept)
            log.info("The earlier trace is now %s", kept)
        elif holds_trace(path):
            path.unlink()  # its server may still be writing to it
        return FileIO(path, "w")
    except OSError as error:
        raise HoloVoiceError(f"cannot write {path}: {error.strerror}") from error


def save_trace(path: Path, data: bytes) -> None:
    try:
        with BufferedWriter(create(path)) as file:
            file.write(data)
    except OSError as error:
        raise HoloVoiceError(f"cannot write {path}: {error.strerror}") from error


def _has_session(path: Path) -> bool:
    with path.open("rb") as file:
        return any(line.startswith(b'{"name":"session"') or b'"name":"utterance"' in line for line in file)


class FileSink:
    kind = "file"

    def __init__(self, path: Path, opening: bytes) -> None:
        self.place = str(path)
        self._file, self._opening, self._size = create(path), opening, 0

    def select(self, events: Sequence[TraceEvent]) -> Sequence[TraceEvent]:
        return events

    def write(self, events: Sequence[TraceEvent]) -> None:
        self._append(encode_events(events))

    def close(self) -> None:
        with self._file:
            self._append(encode_footer())

    def _append(self, data: bytes) -> None:
        data = data if self._size else self._opening + data
        written = 0
        try:
            while written < len(data):
                written += self._file.write(data[written:])
        except OSError:
            with suppress(OSError):  # half a line would spoil the next, once there is room again
                self._file.seek(self._size)
                self._file.truncate()
            raise
        self._size += written
