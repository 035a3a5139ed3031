"""A short history of gaze and hands, and what they dwelt on while something was said."""

from collections import Counter, deque
from collections.abc import Container

from msgspec.structs import replace

from holovoice.runtime.messages._requests import Aim, Aimed, Id
from holovoice.runtime.session.scene._scene import Scene

KEPT = 1024
FINEST_US = 25_000  # between two aims at one object, so that what is kept outlasts the longest utterance
GLANCES = 15  # at which a stretch of time is judged

_NOWHERE = Aimed(0)


class AimHistory:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._history: deque[Aimed] = deque(maxlen=KEPT)

    def __bool__(self) -> bool:
        return bool(self._history)

    def add(self, aimed: Aimed) -> bool:
        """Return whether it was news. An aim holds until the next."""
        if self._history and aimed.time_us < self._history[-1].time_us:
            self._history.clear()  # the clock was set back
        last = self._history[-1] if self._history else _NOWHERE
        if (aimed.gaze, aimed.hand) == (last.gaze, last.hand):
            return False
        if _objects(aimed) == _objects(last) and aimed.time_us - last.time_us < FINEST_US:
            return False
        self._history.append(aimed)
        return True

    def forget(self, ids: Container[Id | None]) -> None:
        def cleaned(aim: Aim | None) -> Aim | None:
            return None if aim is None or aim.object in ids else aim

        kept = (replace(each, gaze=cleaned(each.gaze), hand=cleaned(each.hand)) for each in self._history)
        self._history = deque(kept, KEPT)

    def during(self, start_us: int, end_us: int) -> tuple[str, Aim] | None:
        """The longest dwell, and whether it was the `hand`'s or the `gaze`'s. A hand that points counts first."""
        moments = self._at([start_us + (end_us - start_us) * (2 * i + 1) // (2 * GLANCES) for i in range(GLANCES)])
        for source in ("hand", "gaze"):
            given = (aim for each in moments if (aim := getattr(each, source)) and not self._scene.is_lost(aim.object))
            aims = self._scene.cast(list(given))
            if (dwells := Counter(aim.object for aim in aims).most_common(1)) and dwells[0][1] >= GLANCES - len(aims):
                alike = [aim for aim in aims if aim.object == dwells[0][0]]
                return source, alike[len(alike) // 2]
        return None

    def frozen(self) -> "AimHistory":
        """The latest aim alone."""
        aims = AimHistory(self._scene)
        aims._history.extend([self._history[-1]] if self._history else [])
        return aims

    def latest(self) -> int:
        return self._history[-1].time_us if self._history else 0

    def _at(self, times_us: list[int]) -> list[Aimed]:
        found, older = [], reversed(self._history)
        aimed = next(older, None)
        for time_us in reversed(times_us):
            while aimed and aimed.time_us > time_us:
                aimed = next(older, None)
            found.append(aimed or _NOWHERE)
        return found[::-1]


def _objects(aimed: Aimed) -> list[object]:
    return [aim and [aim.object] for aim in (aimed.gaze, aimed.hand)]
