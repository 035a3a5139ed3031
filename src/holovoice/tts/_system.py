"""The operating system's voices, in a child process with a time-out."""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
import soxr

from holovoice._arrays import Floats
from holovoice._errors import HoloVoiceError
from holovoice.models._onnx_runtime import CPU, ON_CPU, ComputeDevice
from holovoice.sync.scheduler._job import Pause

TIMEOUT_S = 15.0
_POLL_S = 0.01


class SystemVoice:
    """One of the operating system's voices, which speaks each text to a file in a child process."""

    rate = 22_050
    provider = CPU

    def __init__(self, name: str = "", language: str = "en", timeout_s: float = TIMEOUT_S) -> None:
        self._name = name
        self._language = language
        self._timeout_s = timeout_s

    def speak(self, text: str) -> Iterator[Floats | Pause]:
        with tempfile.TemporaryDirectory(prefix="holovoice-") as folder:
            request, output, errors = (Path(folder, name) for name in ("request.json", "speech.wav", "errors"))
            fields = {"text": text, "voice": self._name, "language": self._language, "file": str(output)}
            request.write_text(json.dumps(fields))
            with request.open("rb") as stdin, errors.open("wb") as stderr:
                command = [sys.executable, "-P", "-m", "holovoice.tts._system_child"]
                child = subprocess.Popen(command, stdin=stdin, stdout=subprocess.DEVNULL, stderr=stderr)
            try:
                deadline = time.monotonic() + self._timeout_s
                while child.poll() is None:
                    if time.monotonic() > deadline:
                        raise HoloVoiceError(f"the system voice did not finish within {self._timeout_s:g} s")
                    yield Pause(_POLL_S)
            finally:
                child.kill()
                child.wait()
            if child.returncode:
                cause = errors.read_text(errors="replace").strip().rpartition("\n")[2]
                hint = (
                    " (it needs the espeak-ng package)"
                    if sys.platform == "linux" and not shutil.which("espeak-ng")
                    else ""
                )
                raise HoloVoiceError(f"the system voice failed{hint}: {cause}")
            yield self._read(output)

    def _read(self, path: Path) -> Floats:
        try:
            samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
        except soundfile.SoundFileError:
            return np.zeros(0, np.float32)
        resampled: Floats = soxr.resample(samples[:, 0], rate, self.rate)
        return resampled


@dataclass(frozen=True)
class PreparedSystemVoice:
    """The choice of one of the operating system's voices: by name, or with no name, by language."""

    name: str
    language: str
    onnx_folder = None

    def open(self, threads: int = 1, device: ComputeDevice = ON_CPU, *, steady: bool = False) -> SystemVoice:
        return SystemVoice(self.name, self.language)
