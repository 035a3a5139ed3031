"""Why speech may not be recognised just now, or not acted on: overload, age, or the server's end."""

from collections.abc import Callable

from holovoice._arrays import samples_in
from holovoice.runtime.messages._overload import OverloadStep, Shedding
from holovoice.runtime.session.turns._steps import Refused
from holovoice.runtime.session.turns._utterance import Utterance

LONGEST_URGENT = samples_in(1500)  # what is not recognised cannot be known to be urgent, but such commands are short
RETRY_AFTER_MS = 2000

_OVERLOADED = Refused(
    "", "overloaded", "the server is too busy; say it again in a moment", retry_after_ms=RETRY_AFTER_MS
)


class Restraint:
    def __init__(self, time_us: Callable[[int], int], has_urgent: Callable[[], bool]) -> None:
        self._time_us, self._has_urgent = time_us, has_urgent
        self.shedding = Shedding()
        self.stale_before_us: int | None = None  # on the audio's clock
        self.is_winding_down = False

    @property
    def speculates(self) -> bool:
        return self.shedding.step < OverloadStep.NO_SPECULATION

    @property
    def is_narrow(self) -> bool:
        return self.shedding.step >= OverloadStep.NARROW_SEARCH

    def too_late(self, at: int, heard: str = "") -> Refused | None:
        if self.stale_before_us is None or self._time_us(at) >= self.stale_before_us:
            return None
        return Refused(heard, "too_late", "it was held up for too long to be safe")

    def against_trying(self, utterance: Utterance) -> Refused | None:
        may_be_urgent = self.shedding.refuses and utterance.last_speech - utterance.onset < LONGEST_URGENT
        if self.shedding.refuses_urgent if may_be_urgent and self._has_urgent() else self.shedding.refuses:
            return _OVERLOADED
        return self.too_late(utterance.now)
