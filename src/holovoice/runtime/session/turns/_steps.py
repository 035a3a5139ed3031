"""What turn-taking tells its session."""

from dataclasses import dataclass

from holovoice.asr._recognition import Candidate
from holovoice.audio.array._channel_faults import ChannelFaults
from holovoice.runtime.messages._listening import ListeningOptions


@dataclass(frozen=True)
class Began:
    pass


@dataclass(frozen=True)
class Tried:
    job: int
    at: int


@dataclass(frozen=True)
class Likely:
    """A command that may be about to fire."""

    candidate: Candidate


@dataclass(frozen=True)
class Interjected:
    """The wearer is surely speaking, and to the assistant."""


@dataclass(frozen=True)
class Changed:
    listening: ListeningOptions
    is_awake: bool
    faults: ChannelFaults


@dataclass(frozen=True)
class Accepted:
    candidate: Candidate
    direction: dict[str, float] | None


@dataclass(frozen=True)
class Refused:
    heard: str
    reason: str
    detail: str
    words: str = ""  # where they were meant for the assistant, without any wake word
    rivals: tuple[Candidate, ...] = ()  # two commands, of which it was probably one
    retry_after_ms: int | None = None


@dataclass(frozen=True)
class Ignored:
    """A "please" or a breath just after a command, which must not look like a failure."""


@dataclass(frozen=True)
class Ended:
    outcome: Accepted | Refused | Ignored
    job: int  # whose result it rests on, or 0
    start: int  # of the audio that was recognised
    voice_start: int
    voice_end: int
    at: int


Step = Began | Tried | Likely | Interjected | Changed | Ended
