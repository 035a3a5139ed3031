"""Split from another module."""

from pathlib import Path

from holovoice._errors import HoloVoiceError
from holovoice.models import _cache
from holovoice.models._files import ModelFiles, _folders
from holovoice.models.piper._catalog import _VOICE_NAME, piper_files
from holovoice.models.whisper._catalog import whisper_files


def any_model(name: str) -> ModelFiles:
    return piper_files(name) if _VOICE_NAME.fullmatch(name) or name.endswith(".onnx") else whisper_files(name)


def remove_model(name: str) -> int:
    """Return the number of bytes freed. The user's own files are never touched."""
    folders = _folders()
    if name not in folders and Path(name).exists():
        name = any_model(name).name
    if name not in folders:
        raise HoloVoiceError(f"{name!r} is not in the cache, which holds: {', '.join(sorted(folders)) or 'nothing'}")
    return sum(_cache.remove(folder.with_name(folder.name.removesuffix(".partial"))) for folder in folders[name])
