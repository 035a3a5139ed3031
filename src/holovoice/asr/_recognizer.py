"""From one utterance's audio to its best command, or to its text."""

import math
import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from holovoice._arrays import RATE, Floats
from holovoice._errors import HoloVoiceError
from holovoice.asr._confidence import Evidence, probability
from holovoice.asr._contradiction import contradicts, may_be_cut_short
from holovoice.asr._primer import Primer
from holovoice.asr._search import Findings, search
from holovoice.asr._token_tree import Path, Preamble, TokenTree
from holovoice.asr._whisper import Encoding, Whisper
from holovoice.commands._automaton import Automaton
from holovoice.commands._vocabulary import Match, Vocabulary
from holovoice.models._babble import babble
from holovoice.models._whisper_spec import WhisperSpec
from holovoice.sync._scheduler import Sliced, finish
from holovoice.trace._stages import Stage

TOKENS_PER_SECOND = 12  # about three times ordinary English, and enough for scripts that take more
SPARE_TOKENS = 8
PRIOR_WEIGHT = 0.3  # the customary share of a recogniser's own language model to subtract
MAX_RIVALS = 3
REMEMBERED_PRIMERS = 4
NO_CONTEST = 6.0  # nats ahead of every rival, at which a command wins whatever the prior
NEAR = 0.02  # the confidence at which a command is worth a mention, or a second opinion
UNFINISHED_MARGIN = 4.0  # nats behind the free guess, within which a command may have been begun

# Whisper's names for sounds that are not speech, and a phrase said four times or more in a row.
_SOUNDS = re.compile(r"\[[^]]*\]?|\([^)]*\)?|\*[^*]*\*|[\u2669-\u266f\ufffd]")
_LOOP = re.compile(r"(.{1,200}?)\1{3,}.*", re.DOTALL)


@dataclass(frozen=True)
class Candidate:
    text: str
    match: Match
    confidence: float
    evidence: Evidence
    may_be_cut_short: bool


@dataclass(frozen=True)
class Recognition:
    heard: str  # with no vocabulary to guide it
    candidate: Candidate | None = None
    is_unfinished: bool = False  # it sounds like the beginning of a command
    looped: bool = False
    is_aside: bool = False  # only a "please" or an "um"
    direction: dict[str, float] | None = None  # added by whoever had the channels

    @property
    def nearest(self) -> Candidate | None:
        return self.candidate if self.candidate and self.candidate.confidence >= NEAR else None


@dataclass(frozen=True)
class _Meaning:
    match: Match
    best: Path
    score: float


def check_language(spec: WhisperSpec, language: str) -> None:
    if language not in spec.prompts:
        raise HoloVoiceError(f"the model has no language {language!r}; it knows {' '.join(sorted(spec.prompts))}")


class Recognizer:
    def __init__(self, whisper: Whisper) -> None:
        self.whisper = whisper
        self._primer = lru_cache(REMEMBERED_PRIMERS)(lambda *given: Primer(whisper, self._meaningless, *given))

    @cached_property
    def _meaningless(self) -> Encoding:
        return finish(self.whisper.encode(babble()))

    def recognize(self, audio: Floats, vocabulary: Vocabulary) -> Sliced[Recognition]:
        primer = self._primer(vocabulary.summary, vocabulary.language)
        encoding = yield from self.whisper.encode(audio)
        findings = yield from self._search(audio, encoding, vocabulary.language, vocabulary.automaton, primer.preamble)
        heard = self._words(findings)
        if not heard or not findings.free_ended:  # what holds no words holds no command, however close one comes
            return Recognition(heard, looped=not findings.free_ended)
        is_unfinished = findings.unfinished > findings.free.score - UNFINISHED_MARGIN
        meanings, plainly, candidate = self._meanings(findings, vocabulary), vocabulary.match(heard), None
        yield Stage.SCORING
        if meanings:
            winner, share = _choose(meanings, primer)
            text, unprimed = self.whisper.text(winner.best.tokens), findings.free
            if not plainly or plainly.meaning != winner.match.meaning:
                yield None
                (unprimed,) = TokenTree(self.whisper, encoding).score([winner.best.tokens], vocabulary.language)
            evidence = _evidence(text, winner, unprimed, findings)
            if plainly or not contradicts(heard, text, vocabulary.language):
                is_cut = may_be_cut_short(heard, text, vocabulary.language)
                candidate = Candidate(text, winner.match, probability(evidence) * share, evidence, is_cut)
        return Recognition(heard, candidate, is_unfinished, is_aside=vocabulary.is_aside(heard))

    def transcribe(self, audio: Floats, language: str) -> Sliced[str]:
        encoding = yield from self.whisper.encode(audio)
        findings = yield from self._search(audio, encoding, language)
        mean_score = findings.free.score / (len(findings.free.tokens) + 1)
        # The likelier that nobody spoke, the surer Whisper must be of the words.
        return "" if findings.no_speech > math.exp(mean_score) else self._words(findings)

    def _search(
        self,
        audio: Floats,
        encoding: Encoding,
        language: str,
        automaton: Automaton | None = None,
        preamble: Preamble | None = None,
    ) -> Sliced[Findings]:
        yield Stage.DECODER
        cap = SPARE_TOKENS + TOKENS_PER_SECOND * len(audio) // RATE
        return (yield from search(self.whisper, encoding, language, cap, automaton, preamble))

    def _words(self, findings: Findings) -> str:
        text = self.whisper.text(findings.free.tokens)
        text = " ".join(_SOUNDS.sub(" ", text if findings.free_ended else _LOOP.sub(r"\1", text)).split())
        return text if any(char.isalnum() for char in text) else ""

    def _meanings(self, findings: Findings, vocabulary: Vocabulary) -> list[_Meaning]:
        """The best few commands, each with the probability of all the wordings that give it."""
        meanings: dict[str, _Meaning] = {}
        matches: dict[str, Match | None] = {}
        for path in sorted(findings.commands, key=lambda path: -path.score)[: 4 * MAX_RIVALS]:
            if (text := self.whisper.text(path.tokens).lower().rstrip(".!?")) not in matches:
                matches[text] = vocabulary.match(text)
            if match := matches[text]:
                first = meanings.get(key := match.meaning, _Meaning(match, path, -math.inf))
                meanings[key] = _Meaning(first.match, first.best, float(np.logaddexp(first.score, path.score)))
        return list(meanings.values())[:MAX_RIVALS]


def _choose(meanings: list[_Meaning], primer: Primer) -> tuple[_Meaning, float]:
    """The best, and its share of the probability of them all."""
    scores = np.array([each.score for each in meanings])
    if (scores[1:] > scores[0] - NO_CONTEST).any():
        scores -= PRIOR_WEIGHT * np.array(primer.priors(tuple(each.best.tokens for each in meanings)))
    return meanings[int(scores.argmax())], 1 / float(np.exp(scores - scores.max()).sum())


def _evidence(text: str, winner: _Meaning, unprimed: Path, findings: Findings) -> Evidence:
    words = len(re.findall(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+(?:'\w+)?", text)) or 1
    return Evidence(
        primed_doubt=-winner.score / words**0.5,
        primed_surprise=winner.best.surprise,
        doubt=-unprimed.score / words**0.5,
        shortfall=max(0.0, findings.free.score - unprimed.score) / words**0.5,
        surprise=unprimed.surprise,
        no_speech=findings.no_speech,
        length=math.log(words),
    )
