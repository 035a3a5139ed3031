"""The queue that keeps a session's inputs in order, however long the worker takes."""

from collections import deque
from collections.abc import Callable

from holovoice.runtime.session.queues._jobs import JobHandle, Procedure


class InputQueue:
    """Runs a session's inputs one at a time. While one waits for a job, all that came after it wait too.

    This is why a slow worker changes when an answer comes, and never what it is.
    """

    def __init__(self) -> None:
        self._waiting: deque[Procedure[None]] = deque()
        self._running: Procedure[None] | None = None
        self._awaited: JobHandle | None = None

    def __len__(self) -> int:
        """The number of inputs that have not begun."""
        return len(self._waiting)

    @property
    def is_idle(self) -> bool:
        return not (self._running or self._waiting)

    @property
    def awaited_job(self) -> int | None:
        return self._awaited.number if self._awaited else None

    def add(self, procedure: Procedure[None]) -> None:
        self._waiting.append(procedure)

    def add_first(self, procedure: Procedure[None]) -> None:
        """Put it ahead of the inputs that have not begun."""
        self._waiting.appendleft(procedure)

    def add_action(self, action: Callable[[], None]) -> None:
        """Add an input that never has to wait for a job."""
        self.add(_as_procedure(action))

    def clear(self) -> None:
        self._waiting.clear()
        self._running = None
        self._awaited = None

    def run_next(self) -> bool:
        """Run the first input until it ends or has to wait. Return False if there was none that could run."""
        if self.is_idle or (self._awaited and self._awaited.is_pending):
            return False
        self._running = self._running or self._waiting.popleft()
        self._awaited = next(self._running, None)
        if not self._awaited:
            self._running = None
        return True


def _as_procedure(action: Callable[[], None]) -> Procedure[None]:
    action()
    yield from ()
