"""Split from another module."""

from dataclasses import dataclass

from holovoice.asr.whisper._confidence import ConfidenceFeatures
from holovoice.commands._match import Match
from holovoice.commands._pointing import PointingWord

NEAR = 0.02  # the confidence at which a command is worth a mention, or a second opinion


@dataclass(frozen=True)
class Candidate:
    text: str
    match: Match
    confidence: float
    evidence: ConfidenceFeatures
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
