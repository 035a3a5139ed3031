"""From one utterance's audio to its best command, or to its text."""

import math
import re
from dataclasses import replace
from functools import cached_property
from weakref import WeakKeyDictionary, WeakValueDictionary

from holovoice._arrays import SAMPLE_RATE, Floats
from holovoice._errors import HoloVoiceError
from holovoice.asr._recognition import USUAL_OPTIONS, Recognition, RecognitionOptions
from holovoice.asr.whisper._beam_search import BEAM_WIDTH, NARROW_WIDTH, SearchResult, search
from holovoice.asr.whisper._model import EncoderOutput, WhisperModel
from holovoice.asr.whisper._scoring import UtteranceScorer
from holovoice.asr.whisper._token_tree import PromptPrefix
from holovoice.asr.whisper._vocabulary_prompt import VocabularyPrompt
from holovoice.audio.dsp._declipper import declip
from holovoice.commands._active_grammar import ActiveGrammar
from holovoice.commands.grammar._automaton import Automaton
from holovoice.models._synthetic_vowels import synthetic_vowels
from holovoice.models.whisper._layout import WhisperSpec
from holovoice.sync.scheduler._job import SlicedJob, run_job
from holovoice.trace._stages import Stage

TOKENS_PER_SECOND = 12  # about three times ordinary English, and enough for scripts that take more
SPARE_TOKENS = 8
UNFINISHED_MARGIN = 4.0  # nats behind the free guess, within which a command may have been begun

# Whisper's names for sounds that are not speech, and a phrase said four times or more in a row.
_SOUNDS = re.compile(r"\[[^]]*\]?|\([^)]*\)?|\*[^*]*\*|[\u2669-\u266f\ufffd]")
_LOOP = re.compile(r"(.{1,200}?)\1{3,}.*", re.DOTALL)


def check_language(spec: WhisperSpec, language: str) -> None:
    if language not in spec.prompts:
        raise HoloVoiceError(f"the model has no language {language!r}; it knows {' '.join(sorted(spec.prompts))}")


class WhisperRecognizer:
    """Finds the likeliest command of a grammar in an utterance, and its confidence, or transcribes free speech."""

    def __init__(self, whisper: WhisperModel) -> None:
        self.whisper = whisper
        # Each lasts as long as a grammar that needs it.
        self._prompts = WeakKeyDictionary[ActiveGrammar, VocabularyPrompt]()
        self._prompts_by_text = WeakValueDictionary[tuple[tuple[str, ...], str], VocabularyPrompt]()

    @cached_property
    def _babble(self) -> EncoderOutput:
        return run_job(self.whisper.encode(synthetic_vowels()))

    @property
    def providers(self) -> dict[str, str]:
        return {"encoder": self.whisper.provider, "decoder": self.whisper.decoder.provider}

    def warm_up(self, grammar: ActiveGrammar) -> None:
        run_job(self.recognize(synthetic_vowels(), grammar))
        self.whisper.warm_buckets()

    def prepare(self, grammar: ActiveGrammar) -> SlicedJob[VocabularyPrompt]:
        key = grammar.summary, grammar.language
        if (prompt := self._prompts_by_text.get(key)) is None:
            prompt = self._prompts_by_text[key] = yield from VocabularyPrompt.decode(self.whisper, self._babble, *key)
        self._prompts[grammar] = prompt
        return prompt

    def recognize(
        self, audio: Floats, grammar: ActiveGrammar, options: RecognitionOptions = USUAL_OPTIONS
    ) -> SlicedJob[Recognition]:
        is_whole = options.extent == "whole"
        prompt = yield from self.prepare(grammar)
        encoding = yield from self.whisper.encode(declip(audio))
        width = NARROW_WIDTH if options.is_narrow else BEAM_WIDTH
        constraints = (grammar.automaton, prompt.prefix, width) if is_whole else (None, None, width)
        result = yield from self._search(audio, encoding, grammar.language, *constraints)
        heard = self._words(result)
        is_unfinished = result.unfinished > result.free.score - UNFINISHED_MARGIN
        found = Recognition(heard, looped=not result.free_ended)
        if not heard:  # what holds no words holds no command, however close one comes
            return found
        scorer = UtteranceScorer(self.whisper, audio, encoding, grammar, result)
        if not is_whole:
            found = replace(found, is_unfinished=grammar.may_begin(heard.rpartition(" ")[0]))
        elif result.free_ended:
            found = replace(found, is_unfinished=is_unfinished, is_aside=grammar.is_aside(heard))
            found = yield from scorer.best_command(found, prompt, wants_times=options.wants_word_times)
        if options.spots_urgent and not (found.sure_candidate and found.sure_candidate.match.has_urgent):
            found = found.with_urgent((yield from scorer.urgent_command(options.extent)))
        return found

    def transcribe(self, audio: Floats, language: str) -> SlicedJob[str]:
        encoding = yield from self.whisper.encode(audio)
        result = yield from self._search(audio, encoding, language)
        mean_score = result.free.score / (len(result.free.tokens) + 1)
        # The likelier that nobody spoke, the surer Whisper must be of the words.
        return "" if result.no_speech > math.exp(mean_score) else self._words(result)

    def _search(
        self,
        audio: Floats,
        encoding: EncoderOutput,
        language: str,
        automaton: Automaton | None = None,
        prefix: PromptPrefix | None = None,
        width: int = BEAM_WIDTH,
    ) -> SlicedJob[SearchResult]:
        yield Stage.DECODER
        cap = SPARE_TOKENS + TOKENS_PER_SECOND * len(audio) // SAMPLE_RATE
        return (yield from search(self.whisper, encoding, language, cap, automaton, prefix, width))

    def _words(self, result: SearchResult) -> str:
        text = self.whisper.text(result.free.tokens)
        text = " ".join(_SOUNDS.sub(" ", text if result.free_ended else _LOOP.sub(r"\1", text)).split())
        return text if any(char.isalnum() for char in text) else ""
