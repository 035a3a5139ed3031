"""Where a model's name leads: downloaded once, built once, and from then on read from the cache."""

import hashlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from holovoice._errors import HoloVoiceError
from holovoice.models import _cache
from holovoice.models._download import download
from holovoice.models._whisper_spec import Form

WHISPER_NAMES = ("tiny", "base", "small", "tiny.en", "base.en", "small.en")
ENGLISH_WHISPER, MULTILINGUAL_WHISPER = "base.en", "base"
DEFAULT_VOICE = "en_US-ljspeech-medium"

BUILD_FORMAT = 4  # raised whenever built files change, so that older ones are built again

_WHISPER_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_VOICE_NAME = re.compile(r"(([a-z]{2,3})_[A-Z]{2})-(\w+)-(x_low|low|medium|high)")


@dataclass(frozen=True)
class Model:
    name: str
    build: Callable[[Path, Path], None]
    source: Path  # the checkpoint's folder, or the voice's file
    repository: str = ""  # empty for the user's own files
    files: Sequence[str] = ()

    @property
    def folder(self) -> Path:
        return _cache.cache_root() / "built" / f"{self.name}.{BUILD_FORMAT}"

    @property
    def is_downloaded(self) -> bool:
        return self.source.exists()

    def fetch(self) -> Path:
        if self.repository:
            _cache.ensure(_downloads(self.name), partial(download, self.repository, self.files))
        return self.source

    def prepare(self) -> Path:
        return _cache.ensure(self.folder, lambda target: self.build(self.fetch(), target))

    def prepare_form(self, form: Form) -> Path:
        folder = self.folder.with_name(f"{self.name}.{BUILD_FORMAT}.{form}")
        return _cache.ensure(folder, lambda target: _build_form(self.fetch(), target, form))


def default_whisper(language: str) -> str:
    return ENGLISH_WHISPER if language == "en" else MULTILINGUAL_WHISPER


def whisper_model(name: str) -> Model:
    if name in WHISPER_NAMES:
        return Model(name, _build_whisper, _downloads(name), f"openai/whisper-{name}", _WHISPER_FILES)
    folder = Path(name).expanduser()
    if folder.suffix == ".pt" and not folder.is_dir():
        return Model(_own_name(folder, [folder]), _build_whisper, folder)
    if not folder.is_dir():
        names = ", ".join(WHISPER_NAMES)
        raise HoloVoiceError(f"the model {name!r} is neither a folder nor one of {names}, nor a .pt file")
    return Model(_own_name(folder, [folder / file for file in _WHISPER_FILES]), _build_whisper, folder)


def voice_model(name: str) -> Model:
    if match := _VOICE_NAME.fullmatch(name):
        file = f"{match[2]}/{match[1]}/{match[3]}/{match[4]}/{name}.onnx"
        source = _downloads(name) / f"{name}.onnx"
        return Model(name, _build_voice, source, "rhasspy/piper-voices", (f"{file}.json", file))
    path = Path(name).expanduser()
    if path.suffix != ".onnx":
        raise HoloVoiceError(
            f"the voice {name!r} is not a Piper name such as {DEFAULT_VOICE}, an .onnx file, 'system' or 'system:NAME'"
        )
    return Model(_own_name(path, [path, path.with_name(f"{path.name}.json")]), _build_voice, path)


def system_voice_name(name: str | None) -> str | None:
    """The NAME of "system:NAME", which plain "system" leaves empty. None for any other voice."""
    kind, _, system_name = (name or "").partition(":")
    return system_name if kind == "system" else None


def any_model(name: str) -> Model:
    return voice_model(name) if _VOICE_NAME.fullmatch(name) or name.endswith(".onnx") else whisper_model(name)


@dataclass(frozen=True)
class Cached:
    name: str
    is_ready: bool
    size: int


def cached_models() -> list[Cached]:
    return [
        Cached(
            name,
            any(each.suffix == f".{BUILD_FORMAT}" and _cache.is_intact(each) for each in folders),
            sum(map(_cache.size_of, folders)),
        )
        for name, folders in sorted(_folders().items())
    ]


def remove_model(name: str) -> int:
    """Return the number of bytes freed. The user's own files are never touched."""
    folders = _folders()
    if name not in folders and Path(name).exists():
        name = any_model(name).name
    if name not in folders:
        raise HoloVoiceError(f"{name!r} is not in the cache, which holds: {', '.join(sorted(folders)) or 'nothing'}")
    return sum(_cache.remove(folder.with_name(folder.name.removesuffix(".partial"))) for folder in folders[name])


def _folders() -> dict[str, list[Path]]:
    folders: dict[str, list[Path]] = {}
    for kind in ("built", "downloads"):
        for folder in filter(Path.is_dir, _cache.cache_root().glob(f"{kind}/*")):
            folders.setdefault(re.sub(r"\.(?!en\b).*", "", folder.name), []).append(folder)
    return folders


def _downloads(name: str) -> Path:
    return _cache.cache_root() / "downloads" / name


def _own_name(path: Path, files: list[Path]) -> str:
    """A name that changes when the files do."""
    if missing := [file.name for file in files if not file.is_file()]:
        raise HoloVoiceError(f"{path} is not a whole model: {', '.join(missing)} not found")
    facts = [(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    label = re.sub(r"[^\w-]", "_", path.resolve().name)
    return f"{label}-{hashlib.sha256(repr(facts).encode()).hexdigest()[:8]}"


# The builders are imported late: they bring `onnx`, which a warm start has no use for.
def _build_whisper(source: Path, target: Path) -> None:
    from holovoice.models._whisper_build import build_whisper

    build_whisper(source, target)


def _build_form(source: Path, target: Path, form: Form) -> None:
    from holovoice.models._whisper_build import build_form

    build_form(source, target, form)


def _build_voice(source: Path, target: Path) -> None:
    from holovoice.models._voice_build import build_voice

    build_voice(source, target)
