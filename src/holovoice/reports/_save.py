"""Saves a report to a file, unless that would overwrite a trace."""

from pathlib import Path

from holovoice._errors import HoloVoiceError
from holovoice.trace.sinks._file import explaining_write_errors, holds_trace


def save_report(path: Path, text: str) -> None:
    with explaining_write_errors(path):
        if holds_trace(path):
            raise HoloVoiceError(f"{path} is a trace, so it is left alone; choose another name for the report")
        path.write_text(text, encoding="utf-8", errors="replace", newline="")
