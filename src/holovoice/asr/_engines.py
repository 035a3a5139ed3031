"""The speech recognisers, by the prefix with which `--model` names them."""

from collections.abc import Callable

from holovoice.asr._recognizer import PreparedRecognizer
from holovoice.asr.whisper._engine import prepare_whisper

DEFAULT_RECOGNIZER = "whisper"

# Each takes a model's name, which may be empty, and a language. It downloads what it needs, or raises HoloVoiceError.
RECOGNIZERS: dict[str, Callable[[str, str], PreparedRecognizer]] = {
    "whisper": prepare_whisper,
}


def split_model_name(setting: str) -> tuple[str, str]:
    """The recogniser and the model of "ENGINE", "ENGINE:NAME" or a plain "NAME"."""
    engine, _, name = setting.partition(":")
    return (engine, name) if engine in RECOGNIZERS else (DEFAULT_RECOGNIZER, setting)


def prepare_recognizer(setting: str | None, language: str) -> PreparedRecognizer:
    engine, name = split_model_name(setting or "")
    return RECOGNIZERS[engine](name, language)
