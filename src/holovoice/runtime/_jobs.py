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


@dataclass(frozen=True)
class Speak:
    clause: str


Request = Recognize | Speak


@dataclass(frozen=True)
class Setup:
    whisper_folder: Path
    vocabulary: Source
    voice: VoiceChoice | None
    threads: int


@dataclass(frozen=True)
class Capabilities:
    provider: str
    reply_rate: int


def load_vocabulary(settings: Settings) -> Vocabulary:
    return Vocabulary.load(Path(settings.commands).expanduser() if settings.commands else None, settings.language)


def prepare_whisper(settings: Settings, language: str) -> Path:
    folder = whisper_model(settings.model).prepare()
    check_language(read_spec(folder), language)
    return folder


def prepare(settings: Settings, vocabulary: Vocabulary, *, speaks: bool = True) -> Setup:
    """Download and build whatever is missing."""
    whisper = prepare_whisper(settings, vocabulary.language)
    voice = choose_voice(settings.voice, vocabulary.language) if speaks else None
    return Setup(whisper, vocabulary.source, voice, settings.threads)


class Models:
    def __init__(self, setup: Setup) -> None:
        self._recognizer = Recognizer(Whisper(setup.whisper_folder, setup.threads, preferred_provider()))
        self._vocabulary = Vocabulary(setup.vocabulary)
        self._voice = setup.voice.open(setup.threads) if setup.voice else None

    def warm_up(self) -> Capabilities:
        finish(self.start(Recognize(babble())))
        return Capabilities(self._recognizer.whisper.provider, self._voice.rate if self._voice else 0)

    def start(self, request: Request) -> Job:
        if isinstance(request, Recognize):
            return self._recognizer.recognize(request.audio, self._vocabulary)
        assert self._voice
        return speak_clause(self._voice, request.clause)
