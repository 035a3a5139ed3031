"""The models that do a session's jobs, and how they are made ready."""

from dataclasses import dataclass, field
from pathlib import Path

from holovoice.asr.whisper._engine import prepare_whisper
from holovoice.commands._vocabulary import Vocabulary, VocabularySource
from holovoice.runtime._audio_setup import AudioSetup, load_audio_setup
from holovoice.runtime._settings import Settings
from holovoice.runtime.inference._placement import DevicePlacement, check_provider, place
from holovoice.runtime.messages._endpointing import EndpointingOptions
from holovoice.tts._synthesis import VoiceEngine, prepare_voice


@dataclass(frozen=True)
class InferenceSetup:
    whisper_folder: Path
    vocabulary: VocabularySource
    voice: VoiceEngine | None
    threads: int
    second_folder: Path | None = None
    patience: float = 1.0
    placement: DevicePlacement = field(default_factory=DevicePlacement)
    audio_setup: AudioSetup = field(default_factory=AudioSetup)
    pins: bool = True

    @property
    def model(self) -> str:
        return self.whisper_folder.stem

    @property
    def endpointing(self) -> EndpointingOptions:
        return EndpointingOptions(self.patience, has_second_opinion=bool(self.second_folder))


def load_vocabulary(settings: Settings) -> Vocabulary:
    return Vocabulary.load(Path(settings.commands).expanduser() if settings.commands else None, settings.language)


def prepare_inference(settings: Settings, vocabulary: Vocabulary, *, speaks: bool = True) -> InferenceSetup:
    """Download and build whatever is missing."""
    check_provider(settings.provider)
    audio_setup = load_audio_setup(settings, vocabulary)
    whisper = prepare_whisper(settings.model, vocabulary.language)
    second = prepare_whisper(settings.second_opinion, vocabulary.language).folder if settings.second_opinion else None
    voice = prepare_voice(settings.voice, vocabulary.language) if speaks else None
    piper = voice.piper_folder if voice else None
    placement = place(settings.provider, whisper, piper, settings.threads)
    rest = second, settings.patience, placement, audio_setup, settings.pin
    return InferenceSetup(whisper.folder, vocabulary.source, voice, settings.threads, *rest)
