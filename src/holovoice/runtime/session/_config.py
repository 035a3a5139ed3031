"""Split from another module."""

from dataclasses import dataclass, field

from holovoice.commands._vocabulary import Vocabulary
from holovoice.runtime._audio_setup import AudioSetup
from holovoice.runtime.messages._endpointing import EndpointingOptions
from holovoice.runtime.session.dialogue._manager import Responders
from holovoice.tts._cache import SpeechCache


@dataclass(frozen=True)
class SessionConfig:
    """What all the sessions of one server have in common. A client may bring its own `hearing`."""

    vocabulary: Vocabulary
    reply_rate: int = 0
    responders: Responders = field(default_factory=Responders)
    speech: SpeechCache = field(default_factory=SpeechCache)
    endpointing: EndpointingOptions = field(default_factory=EndpointingOptions)
    audio_setup: AudioSetup = field(default_factory=AudioSetup)
