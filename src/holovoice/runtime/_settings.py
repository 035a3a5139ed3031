"""Settings, from arguments and from one TOML file."""

import difflib
import os
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, get_args

import msgspec

from holovoice._errors import HoloVoiceError
from holovoice._textfile import read_text
from holovoice.models.whisper._catalog import default_whisper
from holovoice.runtime.messages._listening import ListeningMode

MAX_FILE_BYTES = 64 * 1024

_PATHS = ("commands", "trace", "mics", "profile", "record", "certificate", "certificate_key")
_Text = Annotated[str, msgspec.Meta(min_length=1)]


class Settings(msgspec.Struct, frozen=True):
    commands: _Text | None = None
    watch: bool = False
    model: _Text | None = None
    second_opinion: _Text | None = None
    patience: Annotated[float, msgspec.Meta(ge=0.5, le=4)] = 1.0
    language: _Text | None = None
    voice: _Text | None = None
    provider: _Text = "auto"
    threads: Annotated[int, msgspec.Meta(ge=1, le=64)] = 1
    frame_budget: Annotated[float, msgspec.Meta(ge=0.5, le=1000)] | None = None  # milliseconds
    host: _Text | None = None
    port: Annotated[int, msgspec.Meta(ge=0, le=65535)] = 8765
    token: Annotated[str, msgspec.Meta(min_length=1, max_length=1024)] | None = None
    max_clients: Annotated[int, msgspec.Meta(ge=1, le=1000)] = 64
    max_age: Annotated[float, msgspec.Meta(ge=0.2, le=3600)] = 3.0  # seconds
    pin: bool = True
    lan: bool = False
    certificate: _Text | None = None
    certificate_key: _Text | None = None
    device: _Text | None = None
    output_device: _Text | None = None
    source: _Text | None = None
    headphones: bool = False
    mics: _Text | None = None
    profile: _Text | None = None
    mode: ListeningMode | None = None
    wake_word: _Text | None = None
    barge_in: bool = True
    did_you_mean: bool = True
    chat_url: _Text | None = None
    chat_model: _Text | None = None
    chat_key: _Text | None = None
    chat_timeout: Annotated[float, msgspec.Meta(ge=0.1, le=600)] = 15.0  # seconds
    record: _Text | None = None
    trace: _Text | None = None
    trace_words: bool = False
    otlp: _Text | None = None

    def model_for(self, language: str) -> str:
        return self.model or default_whisper(language)

    def with_values(self, **values: object) -> "Settings":
        """A copy with each of these that is not None."""
        given = {key: _checked(key, value) for key, value in values.items() if value is not None}
        return msgspec.structs.replace(self, **given)

    def with_texts(self, **values: object) -> "Settings":
        """As `with_values`, where a number or a switch may be written as text."""
        given = {key: _checked(key, value, is_strict=False) for key, value in values.items() if value is not None}
        return msgspec.structs.replace(self, **given)


_TYPES = {field.name: field.type for field in msgspec.structs.fields(Settings)}
SETTING_NAMES = tuple(_TYPES)


def load_settings(file: str | os.PathLike[str] | None = None, **values: object) -> Settings:
    """Arguments override the environment, which overrides the file."""
    settings = Settings(**_read(Path(file))) if file else Settings()
    secrets = {name: os.environ.get(f"HOLOVOICE_{name.upper()}") or None for name in ("token", "chat_key")}
    return settings.with_values(**secrets).with_values(**values)


def _checked(key: str, value: object, *, is_strict: bool = True) -> Any:
    if key not in _TYPES:
        close = difflib.get_close_matches(key, _TYPES, 2)
        close.sort(key=lambda name: sorted(name) != sorted(key))  # swapped letters are the likeliest slip
        hint = f"did you mean {close[0]!r}?" if close else f"there are: {', '.join(_TYPES)}"
        raise HoloVoiceError(f"there is no setting {key!r}; {hint}")
    if isinstance(value, os.PathLike) or (key.endswith("device") and type(value) is int):
        value = str(value)
    if key == "language" and isinstance(value, str):
        value = re.split("[-_]", value.lower())[0]
    if key == "provider" and isinstance(value, str):
        value = value.lower().removesuffix("executionprovider").replace("dml", "directml")
    if (
        key == "mode"
        and isinstance(value, str)
        and (value := value.lower().replace("-", "_")) not in get_args(ListeningMode)
    ):
        raise HoloVoiceError(f"mode: it must be one of {', '.join(get_args(ListeningMode))}, not {value!r}")
    try:
        return msgspec.convert(value, _TYPES[key], strict=is_strict)
    except msgspec.ValidationError as error:
        raise HoloVoiceError(f"{key}: {error}".replace(" | null", "")) from None


def _read(path: Path) -> dict[str, Any]:
    text = read_text(path, MAX_FILE_BYTES)
    try:
        table = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = "; put a Windows path in single quotes" if "\\" in text else ""
        raise HoloVoiceError(f"{path}: not valid TOML: {error}{hint}") from None
    values = {}
    for written, value in table.items():
        key = written.replace("-", "_")
        try:
            values[key] = _checked(key, value)
        except HoloVoiceError as error:
            match = re.search(rf"^[ \t\[\"']*{re.escape(written)}\b", text, re.MULTILINE)
            line = text.count("\n", 0, match.start() if match else 0) + 1
            raise HoloVoiceError(f"{path}:{line}: {error}") from None
    for key in values.keys() & {*_PATHS, "model", "second_opinion", "voice"}:
        beside = path.parent / Path(values[key]).expanduser()
        if key in _PATHS or beside.exists():  # a model or voice may be a name
            values[key] = str(beside)
    return values
