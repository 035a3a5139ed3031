"""What a session can ask of the worker. Each is plain data, and holds all that is needed to do it."""

from dataclasses import dataclass

from holovoice._arrays import Floats
from holovoice.audio.array._beamformer import BeamformerInput
from holovoice.commands._selection import GrammarSelection
from holovoice.commands._vocabulary import VocabularySource


@dataclass(frozen=True)
class Recognize:
    owner: str  # the session, for which the worker keeps what it compiles
    selection: GrammarSelection
    audio: Floats | BeamformerInput
    is_second_opinion: bool = False  # to the second model
    wants_word_times: bool = False
    is_narrow: bool = False


@dataclass(frozen=True)
class Transcribe:
    audio: Floats | BeamformerInput
    language: str


@dataclass(frozen=True)
class Speak:
    clause: str


@dataclass(frozen=True)
class Read:
    owner: str
    selection: GrammarSelection
    text: str


@dataclass(frozen=True)
class ListExamples:
    owner: str
    selection: GrammarSelection


@dataclass(frozen=True)
class Compile:
    owner: str
    source: VocabularySource
    kept: frozenset[str | None]  # the names of the owner's other vocabularies


@dataclass(frozen=True)
class Compiled:
    likely_replies: list[str]
    has_urgent: bool


@dataclass(frozen=True)
class Prepare:
    """Do now what the next recognition would have to."""

    owner: str
    selection: GrammarSelection
    kept: frozenset[str | None]


@dataclass(frozen=True)
class Release:
    owner: str


Request = Recognize | Transcribe | Speak | Read | ListExamples | Compile | Prepare | Release
