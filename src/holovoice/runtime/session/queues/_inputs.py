"""A session's inputs, in order. While one waits for the worker, all that came after it waits too."""

from collections import deque
from collections.abc import Callable, Iterable

from holovoice.audio._front_end import Hop
from holovoice.runtime.inference._requests import Request
from holovoice.runtime.session.queues._jobs import JobKind, JobQueue
from holovoice.sync.scheduler._job import JobOutput

Action = Callable[[], None]


class InputQueue:
    def __init__(self, desk: JobQueue, take: Callable[[Hop], None], after_each: Action) -> None:
        self._desk, self._take, self._after_each = desk, take, after_each
        self._waiting: deque[Hop | Action] = deque()
        self._first: deque[Action] = deque()
        self._is_moving = False
        self.awaited_job: int | None = None

    def __len__(self) -> int:
        return len(self._waiting) + len(self._first)

    def add(self, inputs: Iterable[Hop | Action]) -> None:
        self._waiting.extend(inputs)
        self._move()

    def next(self, action: Action) -> None:
        """Ahead of the inputs that wait."""
        self._first.append(action)
        self._move()

    def resume(self, action: Action) -> None:
        """The wait is over, and this follows from it."""
        self.awaited_job = None
        self._first.appendleft(action)
        self._move()

    def ask(self, request: Request, then: Callable[[JobOutput], None], priority: JobKind = JobKind.RECOGNITION) -> None:
        def submit() -> None:
            self.awaited_job = self._desk.submit(request, priority, lambda output: self.resume(lambda: then(output)))

        self.next(submit)

    def _move(self) -> None:
        if self._is_moving:
            return
        self._is_moving = True
        try:
            while self.awaited_job is None and (self._first or self._waiting):
                if isinstance(step := (self._first or self._waiting).popleft(), Hop):
                    self._take(step)
                else:
                    step()
                self._after_each()
        finally:
            self._is_moving = False
