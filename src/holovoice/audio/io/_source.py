"""What `listen` takes its audio from."""

from dataclasses import dataclass
from typing import Protocol

from holovoice._arrays import Floats

STALLED_S = 2.0


@dataclass(frozen=True)
class CapturedChunk:
    samples: Floats
    index: int
    time_us: int


class AudioSource(Protocol):
    name: str
    rate: int
    channels: int

    async def read(self) -> CapturedChunk:
        """Raises `HoloVoiceError` once it is lost."""

    def close(self) -> None: ...


class ChunkIndexer:
    """Indices for a stream that has only times. Each chunk is judged against the last, so drift never adds up."""

    def __init__(self, rate: int) -> None:
        self._rate, self._index = rate, 0
        self._expected_us: float | None = None

    def chunk(self, samples: Floats, time_us: int, tolerance_s: float) -> CapturedChunk:
        late_s = 0 if self._expected_us is None else (time_us - self._expected_us) / 1e6
        index = self._index + (round(late_s * self._rate) if abs(late_s) > tolerance_s else 0)
        self._index, self._expected_us = index + len(samples), time_us + len(samples) * 1e6 / self._rate
        return CapturedChunk(samples, index, time_us)
