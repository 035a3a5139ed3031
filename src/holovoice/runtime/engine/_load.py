"""How overloaded the worker is, and what is given up for that. It has no I/O, and is told the time."""

import math
from collections import Counter

from holovoice.runtime.messages._overload import OverloadStep, Shedding
from holovoice.runtime.messages._priority_class import PRIORITY_CLASSES, PriorityClass

# Load is the number of headsets that wait for the worker. At two, it is busy three quarters of the time.
HIGH_LOAD = 2.5
LOW_LOAD = 1.2
PRESSURE_TO_RISE = 1.5  # load over `HIGH_LOAD`, times seconds
SHORTEST_STEP_S = 0.2
SMOOTHING_S = 2.0
# A step is taken back after so long at low load. The time doubles with each relapse.
FIRST_HOLD_S = 5.0
LONGEST_HOLD_S = 60.0
# At the last step, speech is refused when so many of its class or a higher one are waiting.
LONGEST_QUEUE: dict[PriorityClass, float] = {"critical": float("inf"), "high": 10, "normal": 6, "low": 2}
URGENT_FACTOR = 3  # speech that may be an urgent command is refused only at so many times that


class LoadMonitor:
    """Raises and lowers the overload step, with hysteresis, by how many headsets are waiting for the worker."""

    def __init__(self) -> None:
        self.step = OverloadStep.NONE
        self._jobs: dict[int, tuple[str, PriorityClass | None]] = {}
        self._pressure = 0.0
        self._smoothed_load = 0.0
        self._hold_s = FIRST_HOLD_S
        self._updated_s: float | None = None
        self._changed_s = -math.inf
        self._low_since_s = -math.inf
        self._lowered_s = -math.inf

    def add(self, job: int, owner: str, priority_class: PriorityClass | None) -> None:
        """A job with no class is dictation, which is load but holds no command up."""
        self._jobs[job] = owner, priority_class

    def discard(self, job: int) -> None:
        self._jobs.pop(job, None)

    def shedding(self, priority_class: PriorityClass) -> Shedding:
        if self.step < OverloadStep.REFUSING:
            return Shedding(self.step)
        waiting = Counter(each for _, each in set(self._jobs.values()))
        ahead = sum(waiting[each] for each in PRIORITY_CLASSES[: PRIORITY_CLASSES.index(priority_class) + 1])
        longest = LONGEST_QUEUE[priority_class]
        return Shedding(self.step, refuses=ahead >= longest, refuses_urgent=ahead >= URGENT_FACTOR * longest)

    def update(self, now_s: float) -> bool:
        """Return whether the step has changed."""
        self._measure(now_s)
        if self._pressure >= PRESSURE_TO_RISE and self.step < OverloadStep.REFUSING:
            if now_s - self._changed_s < SHORTEST_STEP_S:
                return False
            self._raise_step(now_s)
        elif self.step and now_s - max(self._low_since_s, self._changed_s) >= self._hold_s:
            self.step = OverloadStep(self.step - 1)
            self._lowered_s = now_s
        else:
            return False
        self._changed_s = now_s
        return True

    def _measure(self, now_s: float) -> None:
        elapsed_s = 0 if self._updated_s is None else min(1.0, now_s - self._updated_s)
        self._updated_s = now_s
        load = len({owner for owner, _ in self._jobs.values()})
        self._pressure = min(PRESSURE_TO_RISE, max(0, self._pressure + (load - HIGH_LOAD) * elapsed_s))
        self._smoothed_load += (load - self._smoothed_load) * elapsed_s / SMOOTHING_S
        if self._smoothed_load > LOW_LOAD:
            self._low_since_s = now_s

    def _raise_step(self, now_s: float) -> None:
        if self._lowered_s == self._changed_s:  # the last change was downward
            has_relapsed = now_s - self._lowered_s < LONGEST_HOLD_S
            self._hold_s = min(LONGEST_HOLD_S, 2 * self._hold_s) if has_relapsed else FIRST_HOLD_S
        self.step = OverloadStep(self.step + 1)
        self._pressure = 0
