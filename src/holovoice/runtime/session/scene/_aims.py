"""A short history of gaze and hands, and what they dwelt on while something was said."""

from collections import Counter, deque
from collections.abc import Container

from msgspec.structs import replace

from holovoice.runtime.messages._aim import Aim, AimSample
from holovoice.runtime.messages._requests import Id
from holovoice.runtime.session.scene._scene import Scene

MAX_SAMPLES = 1024
MIN_INTERVAL_US = 25_000  # between two aims at one object, so that the history outlasts the longest utterance
DWELL_SAMPLES = 15  # the number of moments at which a stretch of time is examined

_NO_AIM = AimSample(0)


class AimHistory:
    """Keeps the recent aims of the eyes and a hand. Each aim holds until the next."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._samples: deque[AimSample] = deque(maxlen=MAX_SAMPLES)

    def __bool__(self) -> bool:
        return bool(self._samples)

    @property
    def latest_us(self) -> int:
        return self._samples[-1].time_us if self._samples else 0

    def is_news(self, sample: AimSample) -> bool:
        """Whether adding this sample would change the history."""
        if self._is_from_the_past(sample):
            return True
        last = self._samples[-1] if self._samples else _NO_AIM
        if (sample.gaze, sample.hand) == (last.gaze, last.hand):
            return False
        return _objects(sample) != _objects(last) or sample.time_us - last.time_us >= MIN_INTERVAL_US

    def add(self, sample: AimSample) -> None:
        if self._is_from_the_past(sample):  # the clock was set back
            self._samples.clear()
        if self.is_news(sample):
            self._samples.append(sample)

    def forget(self, ids: Container[Id | None]) -> None:
        """Erase every aim at these objects."""

        def cleaned(aim: Aim | None) -> Aim | None:
            return None if aim is None or aim.object in ids else aim

        kept = (replace(each, gaze=cleaned(each.gaze), hand=cleaned(each.hand)) for each in self._samples)
        self._samples = deque(kept, MAX_SAMPLES)

    def longest_dwell(self, start_us: int, end_us: int) -> tuple[str, Aim] | None:
        """What was aimed at for longest, and whether by the `hand` or the `gaze`. A hand that points counts first."""
        times_us = [start_us + (end_us - start_us) * (2 * i + 1) // (2 * DWELL_SAMPLES) for i in range(DWELL_SAMPLES)]
        samples = self._samples_at(times_us)
        for source in ("hand", "gaze"):
            given = [aim for each in samples if (aim := getattr(each, source)) and not self._scene.is_lost(aim.object)]
            if not given:
                continue
            aims = self._scene.cast_rays(given)
            target, count = Counter(aim.object for aim in aims).most_common(1)[0]
            if count >= DWELL_SAMPLES - len(aims):  # aiming at nothing did not last longer
                at_target = [aim for aim in aims if aim.object == target]
                return source, at_target[len(at_target) // 2]
        return None

    def snapshot(self) -> "AimHistory":
        """A history that holds only the latest aim."""
        aims = AimHistory(self._scene)
        if self._samples:
            aims._samples.append(self._samples[-1])
        return aims

    def _is_from_the_past(self, sample: AimSample) -> bool:
        return bool(self._samples) and sample.time_us < self.latest_us

    def _samples_at(self, times_us: list[int]) -> list[AimSample]:
        found = []
        newest_first = reversed(self._samples)
        sample = next(newest_first, None)
        for time_us in reversed(times_us):
            while sample and sample.time_us > time_us:
                sample = next(newest_first, None)
            found.append(sample or _NO_AIM)
        return found[::-1]


def _objects(sample: AimSample) -> list[object]:
    """An aim at no object is kept distinct from no aim at all."""
    return [aim and [aim.object] for aim in (sample.gaze, sample.hand)]
