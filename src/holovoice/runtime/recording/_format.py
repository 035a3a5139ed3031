"""All that bears on what a session recognises, in the form in which a recording stores it."""

from typing import Annotated, Any

import msgspec

from holovoice._arrays import Floats
from holovoice.audio.dsp._format import MAX_CHANNELS, MAX_RATE, MIN_RATE
from holovoice.runtime._audio_setup import AudioSetup
from holovoice.runtime.messages._events import Event
from holovoice.runtime.messages._listening import Listen
from holovoice.runtime.messages._overload import Shedding
from holovoice.runtime.messages._requests import Aimed, AskHelp, ChangeScene, ChangeVocabulary, Dictate

FORMAT = 1
MESSAGES, MICROPHONE, REPLIES, VOCABULARY = "messages.jsonl", "microphone.wav", "replies.wav", "vocabulary"
SETTINGS = ("model", "second_opinion", "patience", "language")

_Count = Annotated[int, msgspec.Meta(ge=0, le=MAX_RATE)]
_Time = Annotated[int, msgspec.Meta(ge=-(2**63), le=2**63 - 1)]


class _Entry(msgspec.Struct, frozen=True, tag_field="type"):
    pass


class RecordingHeader(_Entry, frozen=True, tag="recording"):
    format: Annotated[int, msgspec.Meta(ge=1, le=FORMAT)]
    rate: Annotated[int, msgspec.Meta(ge=MIN_RATE, le=MAX_RATE)]
    channels: Annotated[int, msgspec.Meta(ge=1, le=MAX_CHANNELS)]
    vocabulary: str  # its file's name
    settings: dict[str, Any]
    audio_setup: AudioSetup = msgspec.field(name="hearing")


class Heard(_Entry, frozen=True, tag="heard"):
    """The next samples of the microphone's file."""

    index: _Time
    time_us: _Time
    count: _Count


class Played(_Entry, frozen=True, tag="played"):
    """The next samples of the replies' file."""

    count: _Count
    is_first: bool


class Cut(_Entry, frozen=True, tag="cut"):
    pass


class Typed(_Entry, frozen=True, tag="text"):
    text: str


class Reloaded(_Entry, frozen=True, tag="reloaded"):
    """The server's vocabulary was changed to this."""

    text: str


class Passed(_Entry, frozen=True, tag="message"):
    """For people to read. It plays no part in a replay."""

    sender: str
    message: Any


Entry = (
    Heard
    | Played
    | Cut
    | Typed
    | Listen
    | Reloaded
    | Passed
    | Aimed
    | AskHelp
    | ChangeScene
    | ChangeVocabulary
    | Dictate
    | Shedding
)


class SessionRecorder:
    """Keeps nothing."""

    def note(self, entry: Entry, samples: Floats | None = None) -> None:
        pass

    def note_sent(self, event: Event) -> None:
        pass

    def close(self) -> None:
        pass
