"""Whether the assistant is listening, by mode, mute, the talk button and the wake word."""

from typing import Literal

import msgspec

from holovoice._arrays import samples_in
from holovoice._errors import HoloVoiceError
from holovoice.commands._match import Match

WINDOW = samples_in(5000)

Mode = Literal["always", "push_to_talk", "wake_word"]


class Listening(msgspec.Struct, frozen=True):
    """What the client chooses."""

    mode: Mode = "always"
    wake_word: str | None = None
    muted: bool = False
    talking: bool = False  # the button is down
    did_you_mean: bool = True
    levels: bool = False  # it wants to be told the input level
    server_vocabulary: bool = True

    def __post_init__(self) -> None:
        if self.mode == "wake_word" and not self.wake_word:
            raise HoloVoiceError("the mode `wake_word` needs a wake word")

    @property
    def takes_speech(self) -> bool:
        return not self.muted and (self.talking or self.mode != "push_to_talk")


class Listen(msgspec.Struct, frozen=True, omit_defaults=True, tag_field="type", tag="listen"):
    """A change. What it leaves out stays as it is."""

    mode: Mode | None = None
    wake_word: str | None = None
    muted: bool | None = None
    talking: bool | None = None
    levels: bool | None = None
    did_you_mean: bool | None = None
    server_vocabulary: bool | None = None

    def applied_to(self, old: Listening) -> Listening:
        """A wake word that comes with no mode is meant to be used."""
        given = {name: value for name, value in msgspec.structs.asdict(self).items() if value is not None}
        if self.wake_word:
            given.setdefault("mode", "wake_word")
        return Listening(**msgspec.structs.asdict(old) | given)


class Attention:
    """Positions are sample indices."""

    def __init__(self, listening: Listening) -> None:
        self.listening = listening
        self._awake_until = -1

    def choose(self, listening: Listening) -> None:
        if listening.muted or listening.mode != self.listening.mode:
            self._awake_until = -1
        self.listening = listening

    def wake(self, now: int) -> None:
        self._awake_until = now + WINDOW

    def is_awake(self, at: int) -> bool:
        return self.listening.mode != "wake_word" or at <= self._awake_until

    def admits(self, match: Match, onset: int) -> bool:
        is_invited = match.role == "answer" or (match.role == "builtin" and match.intent != "help")
        return match.has_wake_word or match.is_urgent or is_invited or self.is_awake(onset)
