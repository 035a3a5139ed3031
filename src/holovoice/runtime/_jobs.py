"""The inference that a session can ask for, and the models that do it."""

from dataclasses import dataclass
from pathlib import Path

from holovoice._arrays import Floats
from holovoice.asr._recognizer import Recognizer, check_language
from holovoice.asr._whisper import Whisper
from holovoice.commands._vocabulary import Source, Vocabulary
from holovoice.models._babble import babble
from holovoice.models._runtime import preferred_provider
from holovoice.models._store import whisper_model
from holovoice.models._whisper_spec import read_spec
from holovoice.runtime._settings import Settings
from holovoice.sync._scheduler import Job, finish
from holovoice.tts._speech import VoiceChoice, choose_voice, speak_clause


@dataclass(frozen=True)
class Recognize:
    audio: Floats
    is_appeal: bool = False  # to the second model


@dataclass(frozen=True)
class Speak:
    clause: str


Request = Recognize | Speak


@dataclass(frozen=True)
class Manner:
    """How a session weighs speed against a wrong command."""

    patience: float = 1.0
    can_appeal: bool = False


@dataclass(frozen=True)
class Setup:
    whisper_folder: Path
    vocabulary: Source
    voice: VoiceChoice | None
    threads: int
    second_folder: Path | None = None
    patience: float = 1.0

    @property
    def manner(self) -> Manner:
        return Manner(self.patience, can_appeal=bool(self.second_folder))


@dataclass(frozen=True)
class Capabilities:
    provider: str
    reply_rate: int


def load_vocabulary(settings: Settings) -> Vocabulary:
    return Vocabulary.load(Path(settings.commands).expanduser() if settings.commands else None, settings.language)


def prepare_whisper(name: str, language: str) -> Path:
    folder = whisper_model(name).prepare()
    check_language(read_spec(folder), language)
    return folder


def prepare(settings: Settings, vocabulary: Vocabulary, *, speaks: bool = True) -> Setup:
    """Download and build whatever is missing."""
    whisper = prepare_whisper(settings.model, vocabulary.language)
    second = prepare_whisper(settings.second_opinion, vocabulary.language) if settings.second_opinion else None
    voice = choose_voice(settings.voice, vocabulary.language) if speaks else None
    return Setup(whisper, vocabulary.source, voice, settings.threads, second, settings.patience)


class Models:
    def __init__(self, setup: Setup) -> None:
        folders = filter(None, (setup.whisper_folder, setup.second_folder))
        self._recognizers = [Recognizer(Whisper(each, setup.threads, preferred_provider())) for each in folders]
        self._vocabulary = Vocabulary(setup.vocabulary)
        self._voice = setup.voice.open(setup.threads) if setup.voice else None

    def warm_up(self) -> Capabilities:
        finish(self.start(Recognize(babble())))
        return Capabilities(self._recognizers[0].whisper.provider, self._voice.rate if self._voice else 0)

    def start(self, request: Request) -> Job:
        if isinstance(request, Recognize):
            return self._recognizers[request.is_appeal].recognize(request.audio, self._vocabulary)
        assert self._voice
        return speak_clause(self._voice, request.clause)
