"""The protocol that a live audio input follows, and the chunks that it delivers."""

from dataclasses import dataclass
from typing import Protocol

from holovoice._arrays import Floats

STALL_TIMEOUT_S = 2.0  # with no audio for so long, a device counts as lost


@dataclass(frozen=True)
class AudioChunk:
    """Samples from a live input, with the first one's index in the stream and its capture time."""

    samples: Floats
    index: int
    time_us: int


class AudioSource(Protocol):
    """A live audio input, such as a microphone, that `listen` and `calibrate` read from."""

    name: str
    rate: int
    channels: int

    async def read(self) -> AudioChunk:
        """Wait for the next chunk. Raises `HoloVoiceError` once the source is lost."""

    def close(self) -> None: ...


class ChunkIndexer:
    """Gives sample indices to the chunks of a stream that has only timestamps.

    Each chunk is compared with the one before, so clock drift never adds up.
    """

    def __init__(self, rate: int) -> None:
        self._rate = rate
        self._next_index = 0
        self._expected_us: float | None = None

    def chunk(self, samples: Floats, time_us: int, tolerance_s: float) -> AudioChunk:
        """A timestamp that is off by more than `tolerance_s` becomes a gap or an overlap in the indices."""
        late_s = 0 if self._expected_us is None else (time_us - self._expected_us) / 1e6
        index = self._next_index
        if abs(late_s) > tolerance_s:
            index += round(late_s * self._rate)
        self._next_index = index + len(samples)
        self._expected_us = time_us + len(samples) * 1e6 / self._rate
        return AudioChunk(samples, index, time_us)
