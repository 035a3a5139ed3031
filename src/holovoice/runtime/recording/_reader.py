"""Read what `record` saved."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from holovoice._arrays import Floats
from holovoice._errors import HoloVoiceError
from holovoice.audio.io._files import AudioFile
from holovoice.runtime._audio_setup import AudioSetup
from holovoice.runtime._settings import Settings
from holovoice.runtime.recording import _format as journal
from holovoice.runtime.recording._format import Entry, Heard, Played, RecordingHeader

MAX_LINE_BYTES = 32 * 1024 * 1024


def find_recordings(path: str | os.PathLike[str]) -> list[Path]:
    """One session's folder, or a folder of them."""
    folders = [each.parent for pattern in ("", "*/") for each in sorted(Path(path).glob(pattern + journal.MESSAGES))]
    if not folders:
        raise HoloVoiceError(f"{path}: this folder holds nothing that --record made; name the audio files instead")
    return folders


class RecordingReader:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        opening = next(self._decoded(), None)
        if not isinstance(opening, RecordingHeader):
            raise HoloVoiceError(f"{folder / journal.MESSAGES}: it does not begin as a recording does")
        self._opening, self.rate, self.channels = opening, opening.rate, opening.channels

    def settings(self, given: Settings) -> Settings:
        """The recorded ones, where no other is asked for."""
        recorded = {name: self._opening.settings.get(name) for name in journal.SETTINGS}
        recorded["commands"] = self.folder / journal.VOCABULARY / Path(self._opening.vocabulary).name
        return given.with_values(**{k: v for k, v in recorded.items() if getattr(given, k) == getattr(Settings(), k)})

    def audio_setup(self, given: AudioSetup) -> AudioSetup:
        own = {
            name: value for name, value in msgspec.structs.asdict(given).items() if value != getattr(AudioSetup(), name)
        }
        return msgspec.structs.replace(self._opening.audio_setup, **own)

    def entries(self) -> Iterator[tuple[Entry, Floats]]:
        """Each with its samples. One that a crash cut short ends where its files do."""
        with AudioFile(self.folder / journal.MICROPHONE) as heard, AudioFile(self.folder / journal.REPLIES) as played:
            if (heard.rate, heard.channels) != (self.rate, self.channels):
                raise HoloVoiceError(f"{self.folder}: {journal.MICROPHONE} is not in the format that was recorded")
            for entry in self._decoded():
                if isinstance(entry, Heard | Played):
                    samples = (heard if isinstance(entry, Heard) else played).read(entry.count)
                    if len(samples) < entry.count:
                        return
                    yield entry, samples
                elif not isinstance(entry, RecordingHeader):
                    yield entry, np.zeros((0, 1), np.float32)

    def _decoded(self) -> Iterator[Entry | RecordingHeader]:
        path, number = self.folder / journal.MESSAGES, 0
        decoder: msgspec.json.Decoder[Any] = msgspec.json.Decoder(Entry | RecordingHeader)
        try:
            with path.open("rb") as lines:
                while (line := lines.readline(MAX_LINE_BYTES)).endswith(b"\n") or len(line) == MAX_LINE_BYTES:
                    number += 1
                    yield decoder.decode(line)
        except OSError as error:
            raise HoloVoiceError(f"{path}: {error.strerror}") from error
        except (msgspec.DecodeError, RecursionError, UnicodeDecodeError) as error:
            raise HoloVoiceError(f"{path}:{number}: damaged, or from a later release: {error}") from None
