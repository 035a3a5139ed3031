"""From one utterance's audio to its best command, or to its text."""

import math
import re
import unicodedata
from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np

from holovoice._arrays import SAMPLE_RATE, Floats
from holovoice._errors import HoloVoiceError
from holovoice.asr._recognition import Candidate, Recognition
from holovoice.asr.whisper._beam_search import BEAM_WIDTH, NARROW_WIDTH, SearchResult, search
from holovoice.asr.whisper._confidence import ConfidenceFeatures, probability
from holovoice.asr.whisper._contradiction import contradicts, may_be_cut_short
from holovoice.asr.whisper._model import EncoderOutput, WhisperModel
from holovoice.asr.whisper._token_tree import Hypothesis, PromptPrefix, Tokens, TokenTree
from holovoice.asr.whisper._vocabulary_prompt import VocabularyPrompt
from holovoice.asr.whisper._word_times import token_starts, voiced_part
from holovoice.commands._active_grammar import ActiveGrammar
from holovoice.commands._match import Match
from holovoice.commands._pointing import PointingWord, pointing_words
from holovoice.commands.grammar._automaton import Automaton
from holovoice.models._synthetic_vowels import synthetic_vowels
from holovoice.models.whisper._layout import WhisperSpec
from holovoice.models.whisper._mel import SAMPLES_PER_POSITION
from holovoice.sync.scheduler._job import SlicedJob, run_job
from holovoice.trace._stages import Stage

TOKENS_PER_SECOND = 12  # about three times ordinary English, and enough for scripts that take more
SPARE_TOKENS = 8
PRIOR_WEIGHT = 0.3  # the customary share of a recogniser's own language model to subtract
MAX_RIVALS = 3
CLEAR_LEAD = 6.0  # nats ahead of every rival, at which a command wins whatever the prior
RIVAL_SHARE = 0.5  # of the best command's probability, from which a rival is worth asking about
UNFINISHED_MARGIN = 4.0  # nats behind the free guess, within which a command may have been begun

# Whisper's names for sounds that are not speech, and a phrase said four times or more in a row.
_SOUNDS = re.compile(r"\[[^]]*\]?|\([^)]*\)?|\*[^*]*\*|[\u2669-\u266f\ufffd]")
_LOOP = re.compile(r"(.{1,200}?)\1{3,}.*", re.DOTALL)


@dataclass(frozen=True)
class _ScoredCommand:
    """A command with its best wording, and the summed log-probability of all its wordings."""

    match: Match
    best: Hypothesis
    score: float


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
        self, audio: Floats, grammar: ActiveGrammar, *, wants_word_times: bool = False, is_narrow: bool = False
    ) -> SlicedJob[Recognition]:
        prompt = yield from self.prepare(grammar)
        language = grammar.language
        encoding = yield from self.whisper.encode(audio)
        width = NARROW_WIDTH if is_narrow else BEAM_WIDTH
        result = yield from self._search(audio, encoding, language, grammar.automaton, prompt.prefix, width)
        heard = self._words(result)
        if not heard or not result.free_ended:  # what holds no words holds no command, however close one comes
            return Recognition(heard, looped=not result.free_ended)
        is_unfinished = result.unfinished > result.free.score - UNFINISHED_MARGIN
        found = Recognition(heard, None, is_unfinished, is_aside=grammar.is_aside(heard))
        # The beam takes no quotes or brackets, and may pass over the wake word.
        plainly = grammar.match(heard)
        if plainly and (plainly.free_text or plainly.is_respelled or (plainly.has_wake_word and plainly.intent)):
            result.commands.append(result.free)
        meanings = self._meanings(result, grammar)
        yield Stage.SCORING
        if not meanings:
            return found
        (winner, share), *others = _ranked(meanings, prompt)
        is_plain = bool(plainly and plainly.meaning == winner.match.meaning)
        if grammar.begins_with_wake_word(heard):  # primed, Whisper may take it for the prompt's last word
            winner = replace(winner, match=replace(winner.match, has_wake_word=True))
        elif winner.match.has_wake_word:
            is_plain = is_plain and bool(plainly and plainly.has_wake_word)
        if winner.match.free_text:
            winner = yield from self._fixed_part(result.free if is_plain else winner.best, winner, encoding, grammar)
            unprimed = winner.best
        elif is_plain:
            unprimed = result.free
        else:
            yield None
            (unprimed,) = TokenTree(self.whisper, encoding).score([winner.best.tokens], language)
        text = self._text(winner.best.tokens)
        if not plainly and contradicts(heard, text, language):
            return found
        evidence = _evidence(text, winner, unprimed, result)
        words = pointing_words(text, winner.match)
        if words and wants_word_times:
            yield None
            words = self._timed(words, winner.best.tokens, encoding, audio, language)
        is_cut = may_be_cut_short(heard, text, language)
        best = Candidate(text, winner.match, probability(evidence) * share, evidence, is_cut, tuple(words))
        for rival, its_share in others[:1]:
            if its_share >= RIVAL_SHARE * share and not rival.match.free_text:
                text = self._text(rival.best.tokens)
                confidence = probability(evidence) * its_share
                found = replace(found, rival=Candidate(text, rival.match, confidence, evidence, is_cut))
        return replace(found, candidate=best)

    def _text(self, tokens: Tokens) -> str:
        return unicodedata.normalize("NFKC", self.whisper.text(tokens))

    def _places(self, tokens: Tokens, characters: range) -> range:
        """Of the tokens that wrote these characters."""
        ends = [len(self._text(tokens[: i + 1])) for i in range(len(tokens))]
        return range(sum(end <= characters.start for end in ends), sum(end < characters.stop for end in ends) + 1)

    def _fixed_part(
        self, path: Hypothesis, meaning: _ScoredCommand, encoding: EncoderOutput, grammar: ActiveGrammar
    ) -> SlicedJob[_ScoredCommand]:
        """A command is judged by its own words, however unsure Whisper is of its free text."""
        match = grammar.match(self._text(path.tokens)) or meaning.match
        places = (self._places(path.tokens, span) for span in match.free_text)
        uncounted = {
            i for each in places for i in range(each.start - 1, each.stop + 2) if self._is_loose(path, i, each)
        }
        yield None
        (fixed,) = TokenTree(self.whisper, encoding).score([path.tokens], grammar.language, uncounted)
        return _ScoredCommand(match, fixed, fixed.score)

    def _is_loose(self, path: Hypothesis, place: int, free: range) -> bool:
        """Free text, or the punctuation and the end beside it."""
        return place in free or not any(map(str.isalnum, self.whisper.text(path.tokens[max(0, place) : place + 1])))

    def _timed(
        self, words: list[PointingWord], tokens: Tokens, encoding: EncoderOutput, audio: Floats, language: str
    ) -> list[PointingWord]:
        attention = TokenTree(self.whisper, encoding).attention(tokens, language)
        starts = token_starts(attention[:, :, : len(audio) // SAMPLES_PER_POSITION])
        spans = (self._places(tokens, word.at) for word in words)
        return [
            word._replace(at=voiced_part(audio, starts[span.start], starts[span.stop]))
            for word, span in zip(words, spans, strict=True)
        ]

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

    def _meanings(self, result: SearchResult, grammar: ActiveGrammar) -> list[_ScoredCommand]:
        """The best few commands, each with the probability of all the wordings that give it."""
        meanings: dict[str, _ScoredCommand] = {}
        matches: dict[str, Match | None] = {}
        for path in sorted(result.commands, key=lambda path: -path.score)[: 4 * MAX_RIVALS]:
            if (text := self.whisper.text(path.tokens).lower().rstrip(".!?")) not in matches:
                matches[text] = grammar.match(text)
            if match := matches[text]:
                first = meanings.get(key := match.meaning, _ScoredCommand(match, path, -math.inf))
                meanings[key] = _ScoredCommand(first.match, first.best, float(np.logaddexp(first.score, path.score)))
        return list(meanings.values())[:MAX_RIVALS]


def _ranked(meanings: list[_ScoredCommand], prompt: VocabularyPrompt) -> list[tuple[_ScoredCommand, float]]:
    """The best first, each with its share of the probability of them all."""
    scores = np.array([each.score for each in meanings])
    if (scores[1:] > scores[0] - CLEAR_LEAD).any():
        scores -= PRIOR_WEIGHT * np.array(prompt.priors(tuple(each.best.tokens for each in meanings)))
    shares = np.exp(scores - np.logaddexp.reduce(scores)).tolist()
    return sorted(zip(meanings, shares, strict=True), key=lambda each: -each[1])


def _evidence(text: str, winner: _ScoredCommand, unprimed: Hypothesis, result: SearchResult) -> ConfidenceFeatures:
    text = "".join(char for i, char in enumerate(text) if not any(i in span for span in winner.match.free_text))
    words = len(re.findall(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+(?:'\w+)?", text)) or 1
    return ConfidenceFeatures(
        primed_doubt=-winner.score / words**0.5,
        primed_surprise=winner.best.surprise,
        doubt=-unprimed.score / words**0.5,
        shortfall=max(0.0, result.free.score - unprimed.score) / words**0.5,
        surprise=unprimed.surprise,
        no_speech=result.no_speech,
        length=math.log(words),
    )
