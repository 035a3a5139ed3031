"""Reading and writing audio files."""

import os
import wave
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Self

import soundfile

from holovoice._arrays import Floats
from holovoice._errors import HoloVoiceError
from holovoice.audio.dsp._format import check_format


class _SequentialSoundFile(soundfile.SoundFile):  # type: ignore[misc]
    """A sound file that never seeks. soundfile would seek after each read, which upsets the MP3 decoder."""

    def seekable(self) -> bool:
        return False


class AudioFile:
    """A WAV, FLAC, Ogg or MP3 file, read a block at a time so that its length does not matter."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = path
        self._samples_read = 0
        with ExitStack() as stack:
            try:
                handle = stack.enter_context(Path(path).open("rb"))  # libsndfile would say only "System error"
                self._file = stack.enter_context(_SequentialSoundFile(handle.fileno(), closefd=False))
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
        """The rest of the file, a second at a time."""
        while len(block := self.read(self.rate)):
            yield block

    def read(self, count: int) -> Floats:
        try:
            samples: Floats = self._file.read(count, dtype="float32", always_2d=True)
        except soundfile.LibsndfileError as error:
            cause = f"damaged after {self._samples_read // self.rate} s: {error.error_string}"
            raise HoloVoiceError(f"{self._path}: {cause}") from error
        self._samples_read += len(samples)
        return samples

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()


def write_wav(path: Path, pcm: bytes, rate: int) -> None:
    """Save 16-bit mono samples."""
    if path.suffix.lower() in (".flac", ".mp3", ".ogg"):
        raise HoloVoiceError(f"cannot write {path}: speech is saved as WAV, so name it .wav")
    try:
        with path.open("wb") as handle, wave.open(handle, "wb") as file:
            file.setparams((1, 2, rate, len(pcm) // 2, "NONE", ""))
            file.writeframes(pcm)
    except OSError as error:
        raise HoloVoiceError(f"cannot write {path}: {error.strerror}") from error
