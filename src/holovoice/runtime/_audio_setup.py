"""What is known of a wearer's microphones, and how they want to be heard."""

from pathlib import Path

import msgspec

from holovoice._errors import HoloVoiceError
from holovoice.audio.array._geometry import MicPositions, read_mics
from holovoice.audio.array._profile import Profile, read_profile
from holovoice.commands._active_grammar import check_wake_word_against
from holovoice.commands._vocabulary import Vocabulary
from holovoice.runtime._settings import Settings
from holovoice.runtime.messages._listening import Listen, ListeningOptions


class AudioSetup(msgspec.Struct, frozen=True):
    mics: MicPositions = ()
    profile: Profile | None = None
    listening: ListeningOptions = ListeningOptions()
    cancels_echo: bool = True
    barge_in: bool = True

    @property
    def channels(self) -> int | None:
        return len(self.mics or (self.profile.mouth if self.profile else ())) or None

    def check(self, channels: int, prefix: str = "") -> None:
        stream = f"the audio has {channels} channel{'s' * (channels != 1)}"
        if self.mics and len(self.mics) != channels:
            raise HoloVoiceError(f"{prefix}`mics` places {len(self.mics)} microphones, but {stream}")
        if self.profile and len(self.profile.mouth) != channels:
            raise HoloVoiceError(f"{prefix}the profile is for {len(self.profile.mouth)} microphones, but {stream}")


def load_audio_setup(settings: Settings, vocabulary: Vocabulary) -> AudioSetup:
    check_wake_word_against(vocabulary, settings.wake_word)
    return AudioSetup(
        mics=read_mics(Path(settings.mics).expanduser()) if settings.mics else (),
        profile=read_profile(Path(settings.profile).expanduser()) if settings.profile else None,
        listening=Listen(settings.mode, settings.wake_word, did_you_mean=settings.did_you_mean).applied_to(
            ListeningOptions()
        ),
        cancels_echo=not settings.headphones,
        barge_in=settings.barge_in,
    )
