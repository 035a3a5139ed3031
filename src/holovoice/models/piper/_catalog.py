"""Finds a Piper voice's files from its name or path."""

import re
from pathlib import Path

from holovoice._errors import HoloVoiceError
from holovoice.models._files import ModelFiles, download_folder, name_for_own_files

DEFAULT_VOICE = "en_US-ljspeech-medium"

VOICE_NAME = re.compile(r"(([a-z]{2,3})_[A-Z]{2})-(\w+)-(x_low|low|medium|high)")


def piper_files(name: str) -> ModelFiles:
    if match := VOICE_NAME.fullmatch(name):
        file = f"{match[2]}/{match[1]}/{match[3]}/{match[4]}/{name}.onnx"
        source = download_folder(name) / f"{name}.onnx"
        return ModelFiles(name, _build_voice, source, "rhasspy/piper-voices", (f"{file}.json", file))
    path = Path(name).expanduser()
    if path.suffix != ".onnx":
        raise HoloVoiceError(
            f"the voice {name!r} is not a Piper name such as {DEFAULT_VOICE}, an .onnx file, 'system' or 'system:NAME'"
        )
    return ModelFiles(name_for_own_files(path, [path, path.with_name(f"{path.name}.json")]), _build_voice, path)


def _build_voice(source: Path, target: Path) -> None:
    from holovoice.models.piper._build import build_voice

    build_voice(source, target)
