"""What a session can ask of the worker. Each is plain data, and holds all that is needed to do it."""

from dataclasses import dataclass

from holovoice._arrays import Floats
from holovoice.audio._beamformer import Take
from holovoice.commands._repertoire import Selection
from holovoice.commands._vocabulary import Source


@dataclass(frozen=True)
class Recognize:
    owner: str  # the session, for which the worker keeps what it compiles
    selection: Selection
    audio: Floats | Take
    is_appeal: bool = False  # to the second model
    times_words: bool = False
    is_narrow: bool = False


@dataclass(frozen=True)
class Transcribe:
    audio: Floats | Take
    language: str


@dataclass(frozen=True)
class Speak:
    clause: str


@dataclass(frozen=True)
class Read:
    owner: str
    selection: Selection
    text: str


@dataclass(frozen=True)
class ListExamples:
    owner: str
    selection: Selection


@dataclass(frozen=True)
class Compile:
    owner: str
    source: Source
    kept: frozenset[str | None]  # the names of the owner's other vocabularies


@dataclass(frozen=True)
class Compiled:
    likely_replies: list[str]
    has_urgent: bool


@dataclass(frozen=True)
class Prepare:
    """Do now what the next recognition would have to."""

    owner: str
    selection: Selection
    kept: frozenset[str | None]


@dataclass(frozen=True)
class Release:
    owner: str


Request = Recognize | Transcribe | Speak | Read | ListExamples | Compile | Prepare | Release
