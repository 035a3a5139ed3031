"""The three ways in which an utterance can end."""

from dataclasses import dataclass

from holovoice.asr._recognition import Candidate
from holovoice.commands._match import OutOfRange


@dataclass(frozen=True)
class Accepted:
    """The outcome that an utterance was a phrase of the active grammar, surely enough to act on."""

    candidate: Candidate
    direction: dict[str, float] | None  # from which it was spoken


@dataclass(frozen=True)
class Refused:
    """The outcome that an utterance fires nothing, and why. Unless something takes it up, it becomes a `rejected`."""

    heard: str
    reason: str
    detail: str
    addressed_words: str = ""  # what was heard, less any wake word, if it was meant for the assistant
    rivals: tuple[Candidate, ...] = ()  # two commands, of which it was probably one
    retry_after_ms: int | None = None
    out_of_range: OutOfRange | None = None

    @classmethod
    def for_range(cls, heard: str, value: OutOfRange) -> "Refused":
        return cls(heard, "no_match", f"{value.slot} must be {value.allowed}", out_of_range=value)


@dataclass(frozen=True)
class Ignored:
    """The outcome that an utterance needs no answer at all, such as a "please" or a breath just after a command."""


Outcome = Accepted | Refused | Ignored
