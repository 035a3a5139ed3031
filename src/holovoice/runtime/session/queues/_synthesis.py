"""Split from another module."""

from collections.abc import Callable

from holovoice.runtime.inference._requests import Speak
from holovoice.runtime.session.queues._jobs import JobKind, JobQueue
from holovoice.sync.scheduler._job import JobOutput
from holovoice.tts._cache import SpeechCache


class ClauseSynthesis:
    """A clause's audio: from the cache, or growing as the worker makes it."""

    def __init__(
        self,
        clause: str,
        desk: JobQueue,
        cache: SpeechCache,
        priority: JobKind = JobKind.REPLY,
        then: Callable[["ClauseSynthesis"], None] = lambda _: None,
    ) -> None:
        self.clause, self._desk, self._cache, self._then = clause, desk, cache, then
        self.pcm = cache.get(clause) or b""
        self.is_done = bool(self.pcm)
        self.error: Exception | None = None
        self.job = 0 if self.is_done else desk.submit(Speak(clause), priority, self._receive)
        if self.is_done:
            then(self)

    def cancel(self) -> None:
        self._desk.cancel(self.job)

    def _receive(self, output: JobOutput) -> None:
        self.is_done, self.error = output.is_final, output.error
        if not output.is_final:
            self.pcm += output.value
            return
        if not output.error:
            self._cache.put(self.clause, self.pcm)
        self._then(self)
