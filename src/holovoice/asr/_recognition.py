"""What a recogniser returns for one utterance."""

from dataclasses import dataclass

from holovoice.commands._match import Match
from holovoice.commands._pointing import PointingWord

NEAR_CONFIDENCE = 0.02  # from which a command is worth a mention, or a second opinion


@dataclass(frozen=True)
class Candidate:
    """A command that an utterance may have been, with the probability that it was."""

    text: str
    match: Match
    confidence: float
    evidence: tuple[float, ...]  # the features behind the confidence, to which benchmarks/calibrate.py fits it
    may_be_cut_short: bool
    pointing: tuple[PointingWord, ...] = ()


@dataclass(frozen=True)
class Recognition:
    """The result of recognising one utterance: the words that were heard, and the best command if there is one."""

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
        return self.candidate if self.candidate and self.candidate.confidence >= NEAR_CONFIDENCE else None
