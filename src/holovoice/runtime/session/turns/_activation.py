"""Whether the assistant is listening, by mode, mute, the talk button and the wake word."""

from holovoice._arrays import samples_in
from holovoice.commands._match import Match
from holovoice.runtime.messages._listening import ListeningOptions

WINDOW = samples_in(5000)


class ActivationGate:
    """Positions are sample indices."""

    def __init__(self, listening: ListeningOptions) -> None:
        self.listening = listening
        self._awake_until = -1

    def choose(self, listening: ListeningOptions) -> None:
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
