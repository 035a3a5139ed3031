"""Writes trace files, without ever overwriting a file that holds something else."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from io import BufferedWriter, FileIO
from pathlib import Path

from holovoice._errors import HoloVoiceError
from holovoice.trace._events import TraceEvent, encode_events
from holovoice.trace._format import HEADER_EVENT, encode_footer

log = logging.getLogger(__name__)


class FileSink:
    """Appends trace events to a file, which is whole up to its last line at any moment."""

    kind = "file"

    def __init__(self, path: Path, header: bytes) -> None:
        self.destination = str(path)
        self._file = create_trace_file(path)
        self._header = header
        self._size = 0

    def select(self, events: Sequence[TraceEvent]) -> Sequence[TraceEvent]:
        return events

    def write(self, events: Sequence[TraceEvent]) -> None:
        self._append(encode_events(events))

    def close(self) -> None:
        with self._file:
            self._append(encode_footer())

    def _append(self, data: bytes) -> None:
        if not self._size:
            data = self._header + data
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


@contextmanager
def explaining_write_errors(path: Path) -> Iterator[None]:
    """Turn the system's errors into one for the user, which names the file."""
    try:
        yield
    except OSError as error:
        raise HoloVoiceError(f"cannot write {path}: {error.strerror}") from error


def holds_trace(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return HEADER_EVENT.encode() in file.read(64)


def check_trace_path(path: Path) -> bool:
    """Refuse a path that cannot be written or holds something else. Return whether a trace is there."""
    with explaining_write_errors(path):
        if path.is_dir():
            raise HoloVoiceError(f"cannot write {path}: it is a folder")
        if not path.parent.is_dir():
            raise HoloVoiceError(f"cannot write {path}: there is no folder {path.parent}")
        if not path.is_file() or not path.stat().st_size:
            return False
        if holds_trace(path):
            return True
    raise HoloVoiceError(f"{path} exists and is not a trace, so it is left alone; choose another name")


def create_trace_file(path: Path) -> FileIO:
    """Open an empty file for a trace.

    A trace that was there is renamed, since a restart after a crash would otherwise destroy the evidence.
    """
    with explaining_write_errors(path):
        if check_trace_path(path) and _has_session(path):
            previous = path.with_name(f"{path.stem}.previous{path.suffix}")
            check_trace_path(previous)
            path.replace(previous)
            log.info("The earlier trace is now %s", previous)
        elif holds_trace(path):
            path.unlink()  # its server may still be writing to it
        return FileIO(path, "w")


def save_trace(path: Path, data: bytes) -> None:
    with explaining_write_errors(path), BufferedWriter(create_trace_file(path)) as file:
        file.write(data)


def _has_session(path: Path) -> bool:
    with path.open("rb") as file:
        return any(line.startswith(b'{"name":"session"') or b'"name":"utterance"' in line for line in file)
