"""Clauses that have been synthesised, shared by all sessions."""

from collections import OrderedDict

MAX_BYTES = 24 * 1024 * 1024  # about nine minutes of speech


class SpeechCache:
    """Keeps the audio of the most recently used clauses, up to a number of bytes."""

    def __init__(self, max_bytes: int = MAX_BYTES) -> None:
        self._clauses: OrderedDict[str, bytes] = OrderedDict()
        self._free = max_bytes

    def get(self, text: str) -> bytes | None:
        if text in self._clauses:
            self._clauses.move_to_end(text)
        return self._clauses.get(text)

    def put(self, text: str, pcm: bytes) -> None:
        self._free += len(self._clauses.pop(text, b"")) - len(pcm)
        self._clauses[text] = pcm
        while self._free < 0:
            self._free += len(self._clauses.popitem(last=False)[1])
