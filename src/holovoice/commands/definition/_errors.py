"""The error for a mistake in a vocabulary."""

import difflib
from collections.abc import Iterator


class VocabularyError(Exception):
    """Something wrong at a line of a vocabulary. The loader adds the file's name."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line = line


def suggest(name: str, known: Iterator[str] | tuple[str, ...]) -> str:
    close = difflib.get_close_matches(name, list(known), 1)
    return f"; did you mean {close[0]!r}?" if close else ""
