"""The synthesis of one clause of a reply."""

from holovoice.runtime.inference._requests import Speak
from holovoice.runtime.session.queues._jobs import JobKind, JobQueue
from holovoice.sync.scheduler._job import JobOutput
from holovoice.tts._cache import SpeechCache


class ClauseSynthesis:
    """One clause's audio. It comes whole from the cache, or grows as the worker makes it and is then cached."""

    def __init__(
        self, clause: str, jobs: JobQueue, cache: SpeechCache, kind: JobKind = JobKind.REPLY, *, words: str = ""
    ) -> None:
        """`words` are what the voice says, if the clause is still as it was written."""
        self.clause = clause
        self._words = words or clause
        self.pcm = cache.get(self._words) or b""
        self.is_done = bool(self.pcm)
        self.error: Exception | None = None
        self._jobs = jobs
        self._cache = cache
        self._job = None if self.is_done else jobs.submit(Speak(self._words), kind, self._take_output)

    @property
    def job_number(self) -> int:
        """0 if the audio came from the cache."""
        return self._job.number if self._job else 0

    def cancel(self) -> None:
        self._jobs.cancel(self._job)

    def _take_output(self, output: JobOutput) -> None:
        self.is_done = output.is_final
        self.error = output.error
        if not output.is_final:
            self.pcm += output.value
        elif not output.error:
            self._cache.put(self._words, self.pcm)
