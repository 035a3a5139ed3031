"""Turns each request into a job for the scheduler."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from holovoice._arrays import Floats
from holovoice.asr._recognition import Recognition
from holovoice.asr._recognizer import Recognizer
from holovoice.audio.array._beamformer import BeamformerInput, beamform
from holovoice.audio.array._geometry import TalkerLocation
from holovoice.commands._active_grammar import CommandExample
from holovoice.commands._grammar_cache import GrammarCache
from holovoice.commands._selection import GrammarSelection
from holovoice.commands._spotting import spot_urgent
from holovoice.models._onnx_runtime import CPU
from holovoice.runtime.inference._requests import (
    CompiledVocabulary,
    CompileVocabulary,
    ListExamples,
    MatchText,
    PrepareGrammar,
    Recognize,
    ReleaseGrammars,
    Request,
    Speak,
    Transcribe,
)
from holovoice.runtime.inference._setup import InferenceSetup
from holovoice.sync.scheduler._job import Job, SlicedJob, run_job
from holovoice.sync.scheduler._slicing import in_slices
from holovoice.trace._stages import Stage
from holovoice.tts._speak import speak_clause

MAX_LIKELY_REPLIES = 20  # of a client's vocabulary


@dataclass(frozen=True)
class WorkerCapabilities:
    """What the worker reports once it has loaded: the device of each model, and the voice's sample rate."""

    providers: dict[str, str]  # by part
    reply_rate: int


class JobRunner:
    """Holds the loaded recognisers, voice and grammars, and starts the job for each request."""

    def __init__(self, setup: InferenceSetup) -> None:
        encoder, decoder, voice = setup.placement
        with ThreadPoolExecutor(1) as pool:  # the voice takes as long to open as all the rest
            opening = pool.submit(lambda: setup.voice.open(setup.threads, voice) if setup.voice else None)
            if voice.provider != CPU:  # a driver is given one thing at a time
                opening.result()
            self._recognizers = [setup.recognizer.open(setup.threads, encoder, decoder)]
            if setup.second_opinion:
                self._recognizers.append(setup.second_opinion.open(setup.threads))
            self._grammar_cache = GrammarCache()
            usual = GrammarSelection((setup.vocabulary,), wake_word=setup.audio_setup.listening.wake_word)
            for recognizer in self._recognizers:
                recognizer.warm_up(run_job(self._grammar_cache.active_grammar("", usual)))
        self._voice = opening.result()

    def capabilities(self) -> WorkerCapabilities:
        providers = {**self._recognizers[0].providers, "voice": self._voice.provider if self._voice else CPU}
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
            case CompileVocabulary():
                return self._compile(request)
            case MatchText():
                return self._match_text(request)
            case ListExamples():
                return self._list_examples(request)
        return self._prepare_or_release(request)

    def _recognize(self, request: Recognize) -> SlicedJob[Recognition]:
        active_grammar = yield from self._grammar_cache.active_grammar(request.owner, request.selection)
        audio, place = yield from _beamformed(request.audio)
        recognizer = self._recognizers[-1 if request.is_second_opinion else 0]
        found = yield from recognizer.recognize(audio, active_grammar, request.options)
        direction = place and {"azimuth_deg": place.azimuth_deg, "elevation_deg": place.elevation_deg}
        return replace(found, direction=direction or None)

    def _compile(self, request: CompileVocabulary) -> SlicedJob[CompiledVocabulary]:
        self._grammar_cache.keep_only(request.owner, request.kept)
        vocabulary = yield from self._grammar_cache.vocabulary(request.owner, request.source)
        replies = yield from in_slices(lambda: vocabulary.likely_replies(MAX_LIKELY_REPLIES))
        return CompiledVocabulary(replies, vocabulary.has_urgent, vocabulary.patiences)

    def _match_text(self, request: MatchText) -> SlicedJob[Recognition]:
        active_grammar = yield from self._grammar_cache.active_grammar(request.owner, request.selection)
        match = yield from in_slices(lambda: active_grammar.match_or_explain(request.text))
        if match and match.out_of_range:
            return Recognition(request.text, out_of_range=match.out_of_range)
        match = match or (yield from in_slices(lambda: spot_urgent(request.text, active_grammar)))
        return Recognition(request.text, typed=match)

    def _list_examples(self, request: ListExamples) -> SlicedJob[list[CommandExample]]:
        active_grammar = yield from self._grammar_cache.active_grammar(request.owner, request.selection)
        return (yield from in_slices(lambda: active_grammar.examples))

    def _prepare_or_release(self, request: PrepareGrammar | ReleaseGrammars) -> SlicedJob[None]:
        if isinstance(request, ReleaseGrammars):
            self._grammar_cache.release(request.owner)
            return
        self._grammar_cache.keep_only(request.owner, request.kept)
        yield from self._recognizers[0].prepare(
            (yield from self._grammar_cache.active_grammar(request.owner, request.selection))
        )


def transcribe_excerpt(recognizer: Recognizer, request: Transcribe) -> SlicedJob[str]:
    audio = np.trim_zeros((yield from _beamformed(request.audio))[0], "b")
    return (yield from recognizer.transcribe(audio, request.language)) if len(audio) else ""


def _beamformed(audio: Floats | BeamformerInput) -> SlicedJob[tuple[Floats, TalkerLocation | None]]:
    if not isinstance(audio, BeamformerInput):
        return audio, None
    yield Stage.BEAMFORMER
    return (yield from beamform(audio))
