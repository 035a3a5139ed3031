"""The models that do a session's jobs, and how they are made ready."""

import logging
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from holovoice._arrays import Floats
from holovoice._errors import HoloVoiceError
from holovoice.asr._recognizer import Recognition, Recognizer, check_language
from holovoice.asr._whisper import Whisper
from holovoice.audio._beamformer import Take, fuse
from holovoice.audio._geometry import Place
from holovoice.commands._repertoire import Example, Selection
from holovoice.commands._shelf import Shelf
from holovoice.commands._vocabulary import Source, Vocabulary
from holovoice.models._babble import babble
from holovoice.models._runtime import CPU
from holovoice.models._store import MULTILINGUAL_WHISPER, Model, default_whisper, whisper_model
from holovoice.models._whisper_spec import read_spec
from holovoice.runtime._hearing import Hearing, load_hearing
from holovoice.runtime._job_requests import (
    Compile,
    Compiled,
    ListExamples,
    Prepare,
    Read,
    Recognize,
    Release,
    Request,
    Speak,
    Transcribe,
)
from holovoice.runtime._placement import Placement, check_provider, place
from holovoice.runtime._settings import Settings
from holovoice.sync._scheduler import Job, Sliced, finish
from holovoice.sync._slicing import in_slices
from holovoice.trace._stages import Stage
from holovoice.tts._piper import PiperVoice
from holovoice.tts._speech import VoiceChoice, choose_voice, speak_clause

LIKELY_REPLIES = 20  # of a client's vocabulary

log = logging.getLogger(__name__)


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
    placement: Placement = field(default_factory=Placement)
    hearing: Hearing = field(default_factory=Hearing)
    pins: bool = True

    @property
    def model(self) -> str:
        return self.whisper_folder.stem

    @property
    def manner(self) -> Manner:
        return Manner(self.patience, can_appeal=bool(self.second_folder))


@dataclass(frozen=True)
class Capabilities:
    providers: dict[str, str]  # by part
    reply_rate: int


def load_vocabulary(settings: Settings) -> Vocabulary:
    return Vocabulary.load(Path(settings.commands).expanduser() if settings.commands else None, settings.language)


def prepare_whisper(name: str | None, language: str) -> Model:
    """With no name, it is the language's default. A machine that cannot download that keeps to the one it has."""
    model, spare = whisper_model(name or default_whisper(language)), whisper_model(MULTILINGUAL_WHISPER)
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


def prepare(settings: Settings, vocabulary: Vocabulary, *, speaks: bool = True) -> Setup:
    """Download and build whatever is missing."""
    check_provider(settings.provider)
    hearing = load_hearing(settings, vocabulary)
    whisper = prepare_whisper(settings.model, vocabulary.language)
    second = prepare_whisper(settings.second_opinion, vocabulary.language).folder if settings.second_opinion else None
    voice = choose_voice(settings.voice, vocabulary.language) if speaks else None
    piper = voice.piper_folder if voice else None
    placement = place(settings.provider, whisper, piper, settings.threads)
    rest = second, settings.patience, placement, hearing, settings.pin
    return Setup(whisper.folder, vocabulary.source, voice, settings.threads, *rest)


class Models:
    def __init__(self, setup: Setup) -> None:
        encoder, decoder, voice = setup.placement
        with ThreadPoolExecutor(1) as beside:  # the voice takes as long to open as all the rest
            opening = beside.submit(lambda: setup.voice.open(setup.threads, voice) if setup.voice else None)
            if voice.provider != CPU:  # a driver is given one thing at a time
                opening.result()
            self._recognizers = [Recognizer(Whisper(setup.whisper_folder, setup.threads, encoder, decoder))]
            if setup.second_folder:
                self._recognizers.append(Recognizer(Whisper(setup.second_folder, setup.threads)))
            self._shelf = Shelf()
            usual = Selection((setup.vocabulary,), wake_word=setup.hearing.listening.wake_word)
            for recognizer in self._recognizers:
                finish(recognizer.recognize(babble(), finish(self._shelf.repertoire("", usual))))
            self._recognizers[0].whisper.warm_buckets()
        self._voice = opening.result()

    def capabilities(self) -> Capabilities:
        whisper = self._recognizers[0].whisper
        voice = self._voice.provider if isinstance(self._voice, PiperVoice) else CPU
        providers = {"encoder": whisper.provider, "decoder": whisper.decoder.provider, "voice": voice}
        return Capabilities(providers, self._voice.rate if self._voice else 0)

    def start(self, request: Request) -> Job:
        match request:
            case Recognize():
                return self._recognize(request)
            case Transcribe():
                return transcribe_excerpt(self._recognizers[0], request)
            case Speak():
                assert self._voice
                return speak_clause(self._voice, request.clause)
            case Compile():
                return self._compile(request)
            case Read():
                return self._read(request)
            case ListExamples():
                return self._list_examples(request)
        return self._stock(request)

    def _recognize(self, request: Recognize) -> Sliced[Recognition]:
        repertoire = yield from self._shelf.repertoire(request.owner, request.selection)
        audio, place = yield from _fused(request.audio)
        recognizer = self._recognizers[request.is_appeal]
        found = yield from recognizer.recognize(
            audio, repertoire, times_words=request.times_words, is_narrow=request.is_narrow
        )
        direction = place and {"azimuth_deg": place.azimuth_deg, "elevation_deg": place.elevation_deg}
        return replace(found, direction=direction or None)

    def _compile(self, request: Compile) -> Sliced[Compiled]:
        self._shelf.keep_only(request.owner, request.kept)
        vocabulary = yield from self._shelf.vocabulary(request.owner, request.source)
        return Compiled(
            (yield from in_slices(lambda: vocabulary.likely_replies(LIKELY_REPLIES))), vocabulary.has_urgent
        )

    def _read(self, request: Read) -> Sliced[Recognition]:
        repertoire = yield from self._shelf.repertoire(request.owner, request.selection)
        return Recognition(request.text, typed=(yield from in_slices(lambda: repertoire.match(request.text))))

    def _list_examples(self, request: ListExamples) -> Sliced[list[Example]]:
        repertoire = yield from self._shelf.repertoire(request.owner, request.selection)
        return (yield from in_slices(lambda: repertoire.examples))

    def _stock(self, request: Prepare | Release) -> Sliced[None]:
        if isinstance(request, Release):
            self._shelf.release(request.owner)
            return
        self._shelf.keep_only(request.owner, request.kept)
        yield from self._recognizers[0].primer((yield from self._shelf.repertoire(request.owner, request.selection)))


def transcribe_excerpt(recognizer: Recognizer, request: Transcribe) -> Sliced[str]:
    audio = np.trim_zeros((yield from _fused(request.audio))[0], "b")
    return (yield from recognizer.transcribe(audio, request.language)) if len(audio) else ""


def _fused(audio: Floats | Take) -> Sliced[tuple[Floats, Place | None]]:
    if not isinstance(audio, Take):
        return audio, None
    yield Stage.BEAMFORMER
    return (yield from fuse(audio))
