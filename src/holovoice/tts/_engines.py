"""The voice engines, by the prefix with which `--voice` names them."""

import logging
from collections.abc import Callable

from holovoice._errors import HoloVoiceError
from holovoice.models.piper._catalog import DEFAULT_VOICE
from holovoice.tts._piper import prepare_piper_voice
from holovoice.tts._system import PreparedSystemVoice
from holovoice.tts._voice import PreparedVoice

DEFAULT_VOICE_ENGINE = "piper"

# Each takes a voice's name, which may be empty, and a language. It downloads what it needs, or raises HoloVoiceError.
VOICE_ENGINES: dict[str, Callable[[str, str], PreparedVoice]] = {
    "piper": prepare_piper_voice,
    "system": PreparedSystemVoice,
}

log = logging.getLogger(__name__)


def split_voice_name(setting: str) -> tuple[str, str]:
    """The engine and the voice of "ENGINE", "ENGINE:NAME" or a plain "NAME"."""
    engine, _, name = setting.partition(":")
    return (engine, name) if engine in VOICE_ENGINES else (DEFAULT_VOICE_ENGINE, setting)


def prepare_voice(setting: str | None, language: str) -> PreparedVoice:
    """A voice that was asked for must work. The default gives way to the system's."""
    if setting:
        engine, name = split_voice_name(setting)
        return VOICE_ENGINES[engine](name, language)
    if language == "en":
        try:
            return prepare_piper_voice(DEFAULT_VOICE, language)
        except HoloVoiceError as error:
            log.warning("Using the system's voice, because %s", error)
    return PreparedSystemVoice("", language)
