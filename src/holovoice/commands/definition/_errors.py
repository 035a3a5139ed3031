"""Split from another module."""


class VocabularyError(Exception):
    """Something wrong at a line of a vocabulary. The loader adds the file's name."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line = line
