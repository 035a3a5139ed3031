"""Makes a Whisper model ready to open."""

import logging
from dataclasses import dataclass

from holovoice._errors import HoloVoiceError
from holovoice.asr.whisper._model import WhisperModel
from holovoice.asr.whisper._recognizer import WhisperRecognizer, check_language
from holovoice.models._files import ModelFiles
from holovoice.models._onnx_runtime import ON_CPU, ComputeDevice
from holovoice.models.whisper._catalog import MULTILINGUAL_WHISPER, default_whisper, whisper_files
from holovoice.models.whisper._layout import read_spec

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class PreparedWhisper:
    """A Whisper model that has been downloaded and built."""

    files: ModelFiles

    @property
    def name(self) -> str:
        return self.files.name

    def open(
        self, threads: int = 1, encoder: ComputeDevice = ON_CPU, decoder: ComputeDevice = ON_CPU
    ) -> WhisperRecognizer:
        return WhisperRecognizer(WhisperModel(self.files.folder, threads, encoder, decoder))


def prepare_whisper(name: str | None, language: str) -> PreparedWhisper:
    """With no name, it is the language's default. A machine that cannot download that keeps to the one it has."""
    model = whisper_files(name or default_whisper(language))
    try:
        model.prepare()
    except HoloVoiceError as error:
        fallback = whisper_files(MULTILINGUAL_WHISPER)
        if name or model.name == fallback.name or not fallback.is_downloaded:
            raise
        model = fallback
        log.warning(
            "%s Until then %s is used, which is less accurate; --model %s skips this.", error, *[model.name] * 2
        )
        model.prepare()
    check_language(read_spec(model.folder), language)
    return PreparedWhisper(model)
