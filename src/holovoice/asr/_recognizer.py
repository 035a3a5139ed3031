"""From one utterance's audio to its best command, or to its text."""

import math
import re
from dataclasses import dataclass

import numpy as np

from holovoice._arrays import RATE, Floats
from holovoice._errors import HoloVoiceError
from holovoice.asr._confidence import Evidence, probability
from holovoice.asr._contradiction import contradicts
from holovoice.asr._prior import Prior
from holovoice.asr._search import Findings, Path, search
from holovoice.asr._whisper import Whisper
from holovoice.commands._automaton import Automaton
from holovoice.commands._vocabulary import Match, Vocabulary
from holovoice.models._whisper_spec import WhisperSpec
from holovoice.sync._scheduler import Sliced
from holovoice.trace._stages import Stage

TOKENS_PER_SECOND = 12  # about three times ordinary English, and enough for scripts that take more
SPARE_TOKENS = 8
PRIOR_WEIGHT = 0.3  # the customary share of a recogniser's own language model to subtract
MAX_RIVALS = 3
NO_CONTEST = 6.0  # nats ahead of every rival, at which the free guess wins whatever the prior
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


@dataclass(frozen=True)
class Recognition:
    heard: str  # with no vocabulary to guide it
    candidate: Candidate | None = None
    is_unfinished: bool = False  # it sounds like the beginning of a command
    looped: bool = False
    is_aside: bool = False  # only a "please" or an "um"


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
        self.whisper, self._prior = whisper, Prior(whisper)

    def recognize(self, audio: Floats, vocabulary: Vocabulary) -> Sliced[Recognition]:
        findings = yield from self._search(audio, vocabulary.language, vocabulary.automaton)
        heard = self._words(findings)
        if not heard or not findings.free_ended:  # what holds no words holds no command, however close one comes
            return Recognition(heard, looped=not findings.free_ended)
        is_unfinished = findings.unfinished > findings.free.score - UNFINISHED_MARGIN
        meanings = self._meanings(findings, vocabulary)
        yield Stage.SCORING
        candidate = self._weigh(meanings, findings, vocabulary.language) if meanings else None
        if candidate and contradicts(heard, candidate.text, vocabulary.language) and not vocabulary.match(heard):
            candidate = None
        return Recognition(heard, candidate, is_unfinished, is_aside=vocabulary.is_aside(heard))

    def transcribe(self, audio: Floats, language: str) -> Sliced[str]:
        findings = yield from self._search(audio, language, None)
        mean_score = findings.free.score / (len(findings.free.tokens) + 1)
        # The likelier that nobody spoke, the surer Whisper must be of the words.
        return "" if findings.no_speech > math.exp(mean_score) else self._words(findings)

    def _search(self, audio: Floats, language: str, automaton: Automaton | None) -> Sliced[Findings]:
        encoding = yield from self.whisper.encode(audio)
        yield Stage.DECODER
        cap = SPARE_TOKENS + TOKENS_PER_SECOND * len(audio) // RATE
        return (yield from search(self.whisper, encoding, language, cap, automaton))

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
                key = repr((match.intent, sorted(match.slots.items())))
                first = meanings.get(key, _Meaning(match, path, -math.inf))
                meanings[key] = _Meaning(first.match, first.best, float(np.logaddexp(first.score, path.score)))
        return list(meanings.values())[:MAX_RIVALS]

    def _weigh(self, meanings: list[_Meaning], findings: Findings, language: str) -> Candidate:
        texts = (*(m.best.tokens for m in meanings), findings.free.tokens)
        is_plain = texts[0] == texts[-1] and all(m.score < meanings[0].score - NO_CONTEST for m in meanings[1:])
        *priors, free_prior = [0.0] * len(texts) if is_plain else self._prior.scores(texts, language)
        scores = np.array([m.score - PRIOR_WEIGHT * prior for m, prior in zip(meanings, priors, strict=True)])
        winner = meanings[int(scores.argmax())]
        text = self.whisper.text(winner.best.tokens)
        words = len(re.findall(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+(?:'\w+)?", text)) or 1
        evidence = Evidence(
            shortfall=max(0.0, findings.free.score - PRIOR_WEIGHT * free_prior - float(scores.max())) / words**0.5,
            surprise=winner.best.surprise,
            no_speech=findings.no_speech,
            length=math.log(words),
        )
        share = 1 / float(np.exp(scores - scores.max()).sum())  # of the probability of all commands
        return Candidate(text, winner.match, probability(evidence) * share, evidence)
