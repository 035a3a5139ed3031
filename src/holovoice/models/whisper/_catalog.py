"""Finds a Whisper model's files from its name or path."""

from pathlib import Path

from holovoice._errors import HoloVoiceError
from holovoice.models._files import ModelFiles, download_folder, name_for_own_files
from holovoice.models._precision import Precision

WHISPER_NAMES = ("tiny", "base", "small", "tiny.en", "base.en", "small.en")

ENGLISH_WHISPER = "base.en"
MULTILINGUAL_WHISPER = "base"

_WHISPER_FILES = ("config.json", "tokenizer.json", "model.safetensors")


def default_whisper(language: str) -> str:
    return ENGLISH_WHISPER if language == "en" else MULTILINGUAL_WHISPER


def whisper_files(name: str) -> ModelFiles:
    if name in WHISPER_NAMES:
        return _files(name, download_folder(name), f"openai/whisper-{name}", _WHISPER_FILES)
    folder = Path(name).expanduser()
    if folder.suffix == ".pt" and not folder.is_dir():
        return _files(name_for_own_files(folder, [folder]), folder)
    if not folder.is_dir():
        names = ", ".join(WHISPER_NAMES)
        raise HoloVoiceError(f"the model {name!r} is neither a folder nor one of {names}, nor a .pt file")
    return _files(name_for_own_files(folder, [folder / file for file in _WHISPER_FILES]), folder)


def _files(name: str, source: Path, repository: str = "", files: tuple[str, ...] = ()) -> ModelFiles:
    return ModelFiles(name, _build_whisper, source, repository, files, _build_precision)


# The builders are imported late: they bring `onnx`, which a warm start has no use for.
def _build_whisper(source: Path, target: Path) -> None:
    from holovoice.models.whisper._build import build_whisper

    build_whisper(source, target)


def _build_precision(source: Path, target: Path, precision: Precision) -> None:
    from holovoice.models.whisper._build import build_form

    build_form(source, target, precision)
