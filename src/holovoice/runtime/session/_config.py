"""What a session is set up with."""

from dataclasses import dataclass, field

from holovoice.commands._vocabulary import Vocabulary
from holovoice.runtime._audio_setup import AudioSetup
from holovoice.runtime.messages._endpointing import EndpointingOptions
from holovoice.runtime.session.dialogue._responders import Responders
from holovoice.tts._cache import SpeechCache


@dataclass(frozen=True)
class SessionConfig:
    """The vocabulary and options that all the sessions of one server share. A client may bring its own audio set-up."""

    vocabulary: Vocabulary
    reply_rate: int = 0  # with 0, replies are announced but not synthesised
    responders: Responders = field(default_factory=Responders)
    speech_cache: SpeechCache = field(default_factory=SpeechCache)
    endpointing: EndpointingOptions = field(default_factory=EndpointingOptions)
    audio_setup: AudioSetup = field(default_factory=AudioSetup)
