"""Read a file that a person typed, however their editor saved it."""

import codecs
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
    encoding = "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise HoloVoiceError(f"{path}:{line}: this is not UTF-8 text; save the file as UTF-8") from error
    # Text that is pasted from a web page brings no-break spaces, which look like any other.
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
