"""From one utterance's audio to its best command, or to its text."""

import math
import re
import unicodedata
from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np

from holovoice._arrays import RATE, Floats
from holovoice._errors import HoloVoiceError
from holovoice.asr._confidence import Evidence, probability
from holovoice.asr._contradiction import contradicts, may_be_cut_short
from holovoice.asr._primer import Primer
from holovoice.asr._search import BEAM_WIDTH, NARROW_WIDTH, Findings, search
from holovoice.asr._token_tree import Path, Preamble, Tokens, TokenTree
from holovoice.asr._whisper import Encoding, Whisper
from holovoice.asr._word_times import token_starts, voiced_part
from holovoice.commands._automaton import Automaton
from holovoice.commands._match import Match
from holovoice.commands._pointing import PointingWord, pointing_words
from holovoice.commands._repertoire import Repertoire
from holovoice.models._babble import babble
from holovoice.models._mel import SAMPLES_PER_POSITION
from holovoice.models._whisper_spec import WhisperSpec
from holovoice.sync._scheduler import Sliced, finish
from holovoice.trace._stages import Stage

TOKENS_PER_SECOND = 12  # about three times ordinary English, and enough for scripts that take more
SPARE_TOKENS = 8
PRIOR_WEIGHT = 0.3  # the customary share of a recogniser's own language model to subtract
MAX_RIVALS = 3
NO_CONTEST = 6.0  # nats ahead of every rival, at which a command wins whatever the prior
NEAR = 0.02  # the confidence at which a command is worth a mention, or a second opinion
CLOSE = 0.5  # of the best command's probability, from which a rival is worth asking about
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
    pointing: tuple[PointingWord, ...] = ()


@dataclass(frozen=True)
class Recognition:
    heard: str  # with no vocabulary to guide it
    candidate: Candidate | None = None
    is_unfinished: bool = False  # it sounds like the beginning of a command
    looped: bool = False
    is_aside: bool = False  # only a "please" or an "um"
    rival: Candidate | None = None  # nearly as likely
    typed: Match | None = None  # where there was no audio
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
        # Each lasts as long as a repertoire that needs it.
        self._primers = WeakKeyDictionary[Repertoire, Primer]()
        self._primers_by_text = WeakValueDictionary[tuple[tuple[str, ...], str], Primer]()

    @cached_property
    def _meaningless(self) -> Encoding:
        return finish(self.whisper.encode(babble()))

    def primer(self, repertoire: Repertoire) -> Sliced[Primer]:
        key = repertoire.summary, repertoire.language
        if (primer := self._primers_by_text.get(key)) is None:
            primer = self._primers_by_text[key] = yield from Primer.decode(self.whisper, self._meaningless, *key)
        self._primers[repertoire] = primer
        return primer

    def recognize(
        self, audio: Floats, repertoire: Repertoire, *, times_words: bool = False, is_narrow: bool = False
    ) -> Sliced[Recognition]:
        primer, language = (yield from self.primer(repertoire)), repertoire.language
        encoding = yield from self.whisper.encode(audio)
        width = NARROW_WIDTH if is_narrow else BEAM_WIDTH
        findings = yield from self._search(audio, encoding, language, repertoire.automaton, primer.preamble, width)
        heard = self._words(findings)
        if not heard or not findings.free_ended:  # what holds no words holds no command, however close one comes
            return Recognition(heard, looped=not findings.free_ended)
        is_unfinished = findings.unfinished > findings.free.score - UNFINISHED_MARGIN
        found = Recognition(heard, None, is_unfinished, is_aside=repertoire.is_aside(heard))
        # The beam takes no quotes or brackets, and may pass over the wake word.
        plainly = repertoire.match(heard)
        if plainly and (plainly.free_text or plainly.is_respelled or (plainly.has_wake_word and plainly.intent)):
            findings.commands.append(findings.free)
        meanings = self._meanings(findings, repertoire)
        yield Stage.SCORING
        if not meanings:
            return found
        (winner, share), *others = _ranked(meanings, primer)
        is_plain = bool(plainly and plainly.meaning == winner.match.meaning)
        if repertoire.begins_with_wake_word(heard):  # primed, Whisper may take it for the primer's last word
            winner = replace(winner, match=replace(winner.match, has_wake_word=True))
        elif winner.match.has_wake_word:
            is_plain = is_plain and bool(plainly and plainly.has_wake_word)
        if winner.match.free_text:
            winner = yield from self._fixed_part(
                findings.free if is_plain else winner.best, winner, encoding, repertoire
            )
            unprimed = winner.best
        elif is_plain:
            unprimed = findings.free
        else:
            yield None
            (unprimed,) = TokenTree(self.whisper, encoding).score([winner.best.tokens], language)
        text = self._text(winner.best.tokens)
        if not plainly and contradicts(heard, text, language):
            return found
        evidence, words = _evidence(text, winner, unprimed, findings), pointing_words(text, winner.match)
        if words and times_words:
            yield None
            words = self._timed(words, winner.best.tokens, encoding, audio, language)
        is_cut = may_be_cut_short(heard, text, language)
        best = Candidate(text, winner.match, probability(evidence) * share, evidence, is_cut, tuple(words))
        for rival, its_share in others[:1]:
            if its_share >= CLOSE * share and not rival.match.free_text:
                text, confidence = self._text(rival.best.tokens), probability(evidence) * its_share
                found = replace(found, rival=Candidate(text, rival.match, confidence, evidence, is_cut))
        return replace(found, candidate=best)

    def _text(self, tokens: Tokens) -> str:
        return unicodedata.normalize("NFKC", self.whisper.text(tokens))

    def _places(self, tokens: Tokens, characters: range) -> range:
        """Of the tokens that wrote these characters."""
        ends = [len(self._text(tokens[: i + 1])) for i in range(len(tokens))]
        return range(sum(end <= characters.start for end in ends), sum(end < characters.stop for end in ends) + 1)

    def _fixed_part(
        self, path: Path, meaning: _Meaning, encoding: Encoding, repertoire: Repertoire
    ) -> Sliced[_Meaning]:
        """A command is judged by its own words, however unsure Whisper is of its free text."""
        match = repertoire.match(self._text(path.tokens)) or meaning.match
        places = (self._places(path.tokens, span) for span in match.free_text)
        uncounted = {
            i for each in places for i in range(each.start - 1, each.stop + 2) if self._is_loose(path, i, each)
        }
        yield None
        (fixed,) = TokenTree(self.whisper, encoding).score([path.tokens], repertoire.language, uncounted)
        return _Meaning(match, fixed, fixed.score)

    def _is_loose(self, path: Path, place: int, free: range) -> bool:
        """Free text, or the punctuation and the end beside it."""
        return place in free or not any(map(str.isalnum, self.whisper.text(path.tokens[max(0, place) : place + 1])))

    def _timed(
        self, words: list[PointingWord], tokens: Tokens, encoding: Encoding, audio: Floats, language: str
    ) -> list[PointingWord]:
        attention = TokenTree(self.whisper, encoding).attention(tokens, language)
        starts = token_starts(attention[:, :, : len(audio) // SAMPLES_PER_POSITION])
        spans = (self._places(tokens, word.at) for word in words)
        return [
            word._replace(at=voiced_part(audio, starts[span.start], starts[span.stop]))
            for word, span in zip(words, spans, strict=True)
        ]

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
        width: int = BEAM_WIDTH,
    ) -> Sliced[Findings]:
        yield Stage.DECODER
        cap = SPARE_TOKENS + TOKENS_PER_SECOND * len(audio) // RATE
        return (yield from search(self.whisper, encoding, language, cap, automaton, preamble, width))

    def _words(self, findings: Findings) -> str:
        text = self.whisper.text(findings.free.tokens)
        text = " ".join(_SOUNDS.sub(" ", text if findings.free_ended else _LOOP.sub(r"\1", text)).split())
        return text if any(char.isalnum() for char in text) else ""

    def _meanings(self, findings: Findings, repertoire: Repertoire) -> list[_Meaning]:
        """The best few commands, each with the probability of all the wordings that give it."""
        meanings: dict[str, _Meaning] = {}
        matches: dict[str, Match | None] = {}
        for path in sorted(findings.commands, key=lambda path: -path.score)[: 4 * MAX_RIVALS]:
            if (text := self.whisper.text(path.tokens).lower().rstrip(".!?")) not in matches:
                matches[text] = repertoire.match(text)
            if match := matches[text]:
                first = meanings.get(key := match.meaning, _Meaning(match, path, -math.inf))
                meanings[key] = _Meaning(first.match, first.best, float(np.logaddexp(first.score, path.score)))
        return list(meanings.values())[:MAX_RIVALS]


def _ranked(meanings: list[_Meaning], primer: Primer) -> list[tuple[_Meaning, float]]:
    """The best first, each with its share of the probability of them all."""
    scores = np.array([each.score for each in meanings])
    if (scores[1:] > scores[0] - NO_CONTEST).any():
        scores -= PRIOR_WEIGHT * np.array(primer.priors(tuple(each.best.tokens for each in meanings)))
    shares = np.exp(scores - np.logaddexp.reduce(scores)).tolist()
    return sorted(zip(meanings, shares, strict=True), key=lambda each: -each[1])


def _evidence(text: str, winner: _Meaning, unprimed: Path, findings: Findings) -> Evidence:
    text = "".join(char for i, char in enumerate(text) if not any(i in span for span in winner.match.free_text))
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
