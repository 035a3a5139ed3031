"""The two protocols that a voice engine implements."""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from holovoice._arrays import Floats
from holovoice.models._onnx_runtime import ON_CPU, ComputeDevice
from holovoice.sync.scheduler._job import Pause


class Voice(Protocol):
    """A loaded voice, which turns text into mono audio."""

    rate: int  # in Hz; at most 24,000 is paced as it is played

    @property
    def provider(self) -> str:
        """The ONNX Runtime provider that it runs on, or "cpu"."""

    def speak(self, text: str) -> Iterator[Floats | Pause]:
        """Yield after every few milliseconds of work, with the samples that it made, or a `Pause` to wait."""


class PreparedVoice(Protocol):
    """A voice whose files are ready. It is pickled to the worker process, which opens it."""

    @property
    def onnx_folder(self) -> Path | None:
        """The folder of its graphs, if it can run on a GPU or an NPU."""

    def open(self, threads: int = 1, device: ComputeDevice = ON_CPU, *, steady: bool = False) -> Voice:
        """A steady voice says a text the same way every time."""
