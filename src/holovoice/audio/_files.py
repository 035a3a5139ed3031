"""Audio files."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Self

import soundfile

from holovoice._arrays import Floats
from holovoice._errors import HoloVoiceError
from holovoice.audio._format import check_format


class AudioFile:
    """A recording, read a second at a time so that its length does not matter."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = path
        with ExitStack() as stack:
            try:
                handle = stack.enter_context(Path(path).open("rb"))  # libsndfile would say only "System error"
                self._file = stack.enter_context(soundfile.SoundFile(handle.fileno(), closefd=False))
                self.rate: int = self._file.samplerate
                self.channels: int = self._file.channels
                check_format(self.rate, self.channels)
            except OSError as error:
                raise HoloVoiceError(f"{path}: {error.strerror}") from error
            except soundfile.LibsndfileError as error:
                cause = f"not readable as WAV, FLAC, Ogg or MP3 audio: {error.error_string}"
                raise HoloVoiceError(f"{path}: {cause}") from error
            except HoloVoiceError as error:
                raise HoloVoiceError(f"{path}: {error}") from None
            self._stack = stack.pop_all()

    def blocks(self) -> Iterator[Floats]:
        seconds = 0
        try:
            while len(block := self._file.read(self.rate, dtype="float32", always_2d=True)):
                yield block
                seconds += 1
        except soundfile.LibsndfileError as error:
            raise HoloVoiceError(f"{self._path}: damaged after {seconds} s: {error.error_string}") from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()


def write_wav(path: Path, pcm: bytes, rate: int) -> None:
    try:
        with path.open("wb") as handle, soundfile.SoundFile(handle, "w", rate, 1, "PCM_16", format="WAV") as file:
            file.buffer_write(pcm, "int16")
    except OSError as error:
        raise HoloVoiceError(f"cannot write {path}: {error.strerror}") from error
