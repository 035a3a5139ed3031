"""Split from another module."""

import logging

from holovoice._errors import HoloVoiceError
from holovoice.asr.whisper._recognizer import check_language
from holovoice.models._files import ModelFiles
from holovoice.models.whisper._catalog import MULTILINGUAL_WHISPER, default_whisper, whisper_files
from holovoice.models.whisper._layout import read_spec

log = logging.getLogger(__name__)


def prepare_whisper(name: str | None, language: str) -> ModelFiles:
    """With no name, it is the language's default. A machine that cannot download that keeps to the one it has."""
    model, spare = whisper_files(name or default_whisper(language)), whisper_files(MULTILINGUAL_WHISPER)
    try:
        model.prepare()
    except HoloVoiceError as error:
        if name or model.name == spare.name or not spare.is_downloaded:
            raise
        log.warning(
            "%s Until then %s is used, which is less accurate; --model %s skips this.", error, *[spare.name] * 2
        )
        (model := spare).prepare()
    check_language(read_spec(model.folder), language)
    return model
