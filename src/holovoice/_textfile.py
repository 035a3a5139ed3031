"""Reads the text files that people edit, such as vocabularies and settings, however their editor saved them."""

from pathlib import Path

import chardet

from holovoice._errors import HoloVoiceError

# Leaving out the rest keeps plain ASCII, such as base64, from being taken for UTF-7 or another escaped encoding.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"iso-8859-{part}" for part in range(1, 17) if part != 12),  # part 12 was never published
    *(f"windows-{page}" for page in range(1250, 1259)),
)


def read_text(path: Path, limit: int) -> str:
    """Read Unicode text, or XML in the code page that it declares. A file of over `limit` bytes is refused."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise HoloVoiceError(f"{path}: {error.strerror}") from error
    if len(data) > limit:
        raise HoloVoiceError(f"{path}: larger than the limit of {limit:,} bytes")

    detected = chardet.detect(data, max_bytes=limit, include_encodings=_ENCODINGS)
    encoding = detected["encoding"]
    is_declared = detected["mime_type"] == "text/xml"
    # An undeclared code page is only a guess. In a short file it is often wrong, and would change words in silence.
    if encoding is None or not (encoding.lower().startswith("utf") or is_declared or data.isascii()):
        raise _not_text(path, data)
    try:
        return normalise_text(data.decode(encoding))
    except UnicodeError as error:
        raise _not_text(path, data) from error


def normalise_text(text: str) -> str:
    """Drop a byte order mark, end lines with LF, and make no-break spaces plain."""
    # Text that is pasted from a web page brings no-break spaces, which look like any other.
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")


def _not_text(path: Path, data: bytes) -> HoloVoiceError:
    """The error for a file that cannot be read, with the line of its first byte that is not UTF-8."""
    text = data.decode(errors="replace")
    line = text.count("\n", 0, max(0, text.find("\ufffd"))) + 1
    return HoloVoiceError(f"{path}:{line}: this is not UTF-8 text; save the file as UTF-8")
