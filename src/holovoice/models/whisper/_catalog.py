"""Split from another module."""

from pathlib import Path

from holovoice._errors import HoloVoiceError
from holovoice.models._files import ModelFiles, _downloads, _own_name

WHISPER_NAMES = ("tiny", "base", "small", "tiny.en", "base.en", "small.en")

ENGLISH_WHISPER, MULTILINGUAL_WHISPER = "base.en", "base"

_WHISPER_FILES = ("config.json", "tokenizer.json", "model.safetensors")


def default_whisper(language: str) -> str:
    return ENGLISH_WHISPER if language == "en" else MULTILINGUAL_WHISPER


def whisper_files(name: str) -> ModelFiles:
    if name in WHISPER_NAMES:
        return ModelFiles(name, _build_whisper, _downloads(name), f"openai/whisper-{name}", _WHISPER_FILES)
    folder = Path(name).expanduser()
    if folder.suffix == ".pt" and not folder.is_dir():
        return ModelFiles(_own_name(folder, [folder]), _build_whisper, folder)
    if not folder.is_dir():
        names = ", ".join(WHISPER_NAMES)
        raise HoloVoiceError(f"the model {name!r} is neither a folder nor one of {names}, nor a .pt file")
    return ModelFiles(_own_name(folder, [folder / file for file in _WHISPER_FILES]), _build_whisper, folder)


# The builders are imported late: they bring `onnx`, which a warm start has no use for.
def _build_whisper(source: Path, target: Path) -> None:
    from holovoice.models.whisper._build import build_whisper

    build_whisper(source, target)
