"""Save the reports that are files."""

from pathlib import Path

from holovoice._errors import HoloVoiceError
from holovoice.trace.sinks._file import holds_trace


def save_report(path: Path, text: str) -> None:
    try:
        if holds_trace(path):
            raise HoloVoiceError(f"{path} is a trace, so it is left alone; choose another name for the report")
        path.write_text(text, encoding="utf-8", errors="replace", newline="")
    except OSError as error:
        raise HoloVoiceError(f"cannot write {path}: {error.strerror}") from error
