"""How overloaded the worker is, and what is given up for that. It has no I/O, and is told the time."""

from collections import Counter

from holovoice.runtime.messages._overload import OverloadStep, Shedding
from holovoice.runtime.messages._priority_class import PRIORITY_CLASSES, PriorityClass

# In headsets that wait for the worker. At two, it is busy three quarters of the time.
CROWDED, CALM = 2.5, 1.2
PRESSURE_TO_RISE = 1.5  # headsets over `CROWDED`, times seconds
SHORTEST_STEP_S = 0.2
SMOOTHING_S = 2.0
FIRST_HOLD_S, LONGEST_HOLD_S = 5.0, 60.0  # of calm before a step is taken back; it doubles with each relapse
# At the last step, speech is refused with so many of its class or a higher one waiting.
LONGEST_QUEUE: dict[PriorityClass, float] = {"critical": float("inf"), "high": 10, "normal": 6, "low": 2}
URGENT_FACTOR = 3  # for speech that may be an urgent command


class LoadMonitor:
    def __init__(self) -> None:
        self.step = OverloadStep.NONE
        self._jobs: dict[int, tuple[str, PriorityClass | None]] = {}
        self._pressure = self._usual = 0.0
        self._hold_s = FIRST_HOLD_S
        self._now_s: float | None = None
        self._changed_s = self._calm_since_s = self._eased_s = float("-inf")

    def add(self, job: int, owner: str, priority_class: PriorityClass | None) -> None:
        """With no rank, it is dictation, which is load but holds no command up."""
        self._jobs[job] = owner, priority_class

    def discard(self, job: int) -> None:
        self._jobs.pop(job, None)

    def shedding(self, priority_class: PriorityClass) -> Shedding:
        if self.step < OverloadStep.REFUSING:
            return Shedding(self.step)
        waiting = Counter(each for _, each in set(self._jobs.values()))
        ahead = sum(waiting[each] for each in PRIORITY_CLASSES[: PRIORITY_CLASSES.index(priority_class) + 1])
        return Shedding(
            self.step, ahead >= LONGEST_QUEUE[priority_class], ahead >= URGENT_FACTOR * LONGEST_QUEUE[priority_class]
        )

    def update(self, now_s: float) -> bool:
        """Return whether the step has changed."""
        elapsed_s, self._now_s = min(1.0, 0 if self._now_s is None else now_s - self._now_s), now_s
        waiting = len({owner for owner, _ in self._jobs.values()})
        self._pressure = min(PRESSURE_TO_RISE, max(0, self._pressure + (waiting - CROWDED) * elapsed_s))
        self._usual += (waiting - self._usual) * elapsed_s / SMOOTHING_S
        if self._usual > CALM:
            self._calm_since_s = now_s
        if self._pressure >= PRESSURE_TO_RISE and self.step < OverloadStep.REFUSING:
            if now_s - self._changed_s < SHORTEST_STEP_S:
                return False
            if self._eased_s == self._changed_s:
                has_relapsed = now_s - self._eased_s < LONGEST_HOLD_S
                self._hold_s = min(LONGEST_HOLD_S, 2 * self._hold_s) if has_relapsed else FIRST_HOLD_S
            self.step, self._pressure = OverloadStep(self.step + 1), 0
        elif self.step and now_s - max(self._calm_since_s, self._changed_s) >= self._hold_s:
            self.step, self._eased_s = OverloadStep(self.step - 1), now_s
        else:
            return False
        self._changed_s = now_s
        return True
