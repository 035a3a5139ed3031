"""Split from another module."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from holovoice._arrays import Floats
from holovoice.asr._recognition import Recognition
from holovoice.asr.whisper._model import WhisperModel
from holovoice.asr.whisper._recognizer import WhisperRecognizer
from holovoice.audio.array._beamformer import BeamformerInput, beamform
from holovoice.audio.array._geometry import TalkerLocation
from holovoice.commands._active_grammar import CommandExample
from holovoice.commands._grammar_cache import GrammarCache
from holovoice.commands._selection import GrammarSelection
from holovoice.models._onnx_runtime import CPU
from holovoice.models._synthetic_vowels import synthetic_vowels
from holovoice.runtime.inference._requests import (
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
from holovoice.runtime.inference._setup import InferenceSetup
from holovoice.sync.scheduler._job import Job, SlicedJob, run_job
from holovoice.sync.scheduler._slicing import in_slices
from holovoice.trace._stages import Stage
from holovoice.tts._piper import PiperVoice
from holovoice.tts._synthesis import speak_clause

LIKELY_REPLIES = 20  # of a client's vocabulary


@dataclass(frozen=True)
class WorkerCapabilities:
    providers: dict[str, str]  # by part
    reply_rate: int


class JobRunner:
    def __init__(self, setup: InferenceSetup) -> None:
        encoder, decoder, voice = setup.placement
        with ThreadPoolExecutor(1) as beside:  # the voice takes as long to open as all the rest
            opening = beside.submit(lambda: setup.voice.open(setup.threads, voice) if setup.voice else None)
            if voice.provider != CPU:  # a driver is given one thing at a time
                opening.result()
            self._recognizers = [WhisperRecognizer(WhisperModel(setup.whisper_folder, setup.threads, encoder, decoder))]
            if setup.second_folder:
                self._recognizers.append(WhisperRecognizer(WhisperModel(setup.second_folder, setup.threads)))
            self._grammar_cache = GrammarCache()
            usual = GrammarSelection((setup.vocabulary,), wake_word=setup.audio_setup.listening.wake_word)
            for recognizer in self._recognizers:
                run_job(
                    recognizer.recognize(synthetic_vowels(), run_job(self._grammar_cache.active_grammar("", usual)))
                )
            self._recognizers[0].whisper.warm_buckets()
        self._voice = opening.result()

    def capabilities(self) -> WorkerCapabilities:
        whisper = self._recognizers[0].whisper
        voice = self._voice.provider if isinstance(self._voice, PiperVoice) else CPU
        providers = {"encoder": whisper.provider, "decoder": whisper.decoder.provider, "voice": voice}
        return WorkerCapabilities(providers, self._voice.rate if self._voice else 0)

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

    def _recognize(self, request: Recognize) -> SlicedJob[Recognition]:
        active_grammar = yield from self._grammar_cache.active_grammar(request.owner, request.selection)
        audio, place = yield from _fused(request.audio)
        recognizer = self._recognizers[request.is_second_opinion]
        found = yield from recognizer.recognize(
            audio, active_grammar, wants_word_times=request.wants_word_times, is_narrow=request.is_narrow
        )
        direction = place and {"azimuth_deg": place.azimuth_deg, "elevation_deg": place.elevation_deg}
        return replace(found, direction=direction or None)

    def _compile(self, request: Compile) -> SlicedJob[Compiled]:
        self._grammar_cache.keep_only(request.owner, request.kept)
        vocabulary = yield from self._grammar_cache.vocabulary(request.owner, request.source)
        return Compiled(
            (yield from in_slices(lambda: vocabulary.likely_replies(LIKELY_REPLIES))), vocabulary.has_urgent
        )

    def _read(self, request: Read) -> SlicedJob[Recognition]:
        active_grammar = yield from self._grammar_cache.active_grammar(request.owner, request.selection)
        return Recognition(request.text, typed=(yield from in_slices(lambda: active_grammar.match(request.text))))

    def _list_examples(self, request: ListExamples) -> SlicedJob[list[CommandExample]]:
        active_grammar = yield from self._grammar_cache.active_grammar(request.owner, request.selection)
        return (yield from in_slices(lambda: active_grammar.examples))

    def _stock(self, request: Prepare | Release) -> SlicedJob[None]:
        if isinstance(request, Release):
            self._grammar_cache.release(request.owner)
            return
        self._grammar_cache.keep_only(request.owner, request.kept)
        yield from self._recognizers[0].primer(
            (yield from self._grammar_cache.active_grammar(request.owner, request.selection))
        )


def transcribe_excerpt(recognizer: WhisperRecognizer, request: Transcribe) -> SlicedJob[str]:
    audio = np.trim_zeros((yield from _fused(request.audio))[0], "b")
    return (yield from recognizer.transcribe(audio, request.language)) if len(audio) else ""


def _fused(audio: Floats | BeamformerInput) -> SlicedJob[tuple[Floats, TalkerLocation | None]]:
    if not isinstance(audio, BeamformerInput):
        return audio, None
    yield Stage.BEAMFORMER
    return (yield from beamform(audio))
