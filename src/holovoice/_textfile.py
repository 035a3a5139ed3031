"""Read a file that a person typed, however their editor saved it."""

import codecs
import re
from pathlib import Path

from holovoice._errors import HoloVoiceError


def read_text(path: Path, limit: int) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise HoloVoiceError(f"{path}: {error.strerror}") from error
    if len(data) > limit:
        raise HoloVoiceError(f"{path}: larger than the limit of {limit:,} bytes")
    try:
        return normalise_text(data.decode(_encoding(data)))
    except (UnicodeError, LookupError) as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise HoloVoiceError(f"{path}:{line}: this is not UTF-8 text; save the file as UTF-8") from error


def normalise_text(text: str) -> str:
    # Text that is pasted from a web page brings no-break spaces, which look like any other.
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")


def _encoding(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if data[:2].count(0) == 1 and len(data) % 2 == 0:
        return "utf-16-le" if data[0] else "utf-16-be"
    declared = re.match(rb"""\s*<\?xml[^>]*encoding=["'](iso-8859-\d+|windows-125\d)["']""", data, re.IGNORECASE)
    is_utf8 = data.decode(errors="ignore").encode() == data  # editors save as UTF-8, and leave the declaration
    return declared[1].decode() if declared and not is_utf8 else "utf-8"
