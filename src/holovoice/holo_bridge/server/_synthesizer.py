"""Answers a client's `synthesize` requests."""

from collections.abc import Callable

from holovoice.runtime.engine._engine import Engine
from holovoice.runtime.messages._priority_class import PriorityClass
from holovoice.runtime.session.queues._jobs import JobQueue
from holovoice.runtime.session.queues._synthesis import ClauseSynthesis
from holovoice.sync.scheduler._job import JobOutput
from holovoice.tts._clauses import clauses


class Synthesizer:
    """Makes the audio of a text for one client, without speaking it as a reply. A new text replaces the last."""

    def __init__(self, engine: Engine, session: str, on_done: Callable[[ClauseSynthesis], None]) -> None:
        self._engine = engine
        self._on_done = on_done
        self._jobs = JobQueue(session)
        self._synthesis: ClauseSynthesis | None = None

    def start(self, text: str, priority_class: PriorityClass) -> None:
        self._jobs.cancel_all()
        self._jobs.set_priority_class(priority_class)
        config = self._engine.session_config
        words = " ".join(clauses(text, config.vocabulary.language))
        self._synthesis = ClauseSynthesis(text, self._jobs, config.speech_cache, words=words)
        self._dispatch()
        self._report_if_done()

    def close(self) -> None:
        self._jobs.cancel_all()
        self._dispatch()

    def _dispatch(self) -> None:
        self._engine.dispatch(self._jobs.take_orders(), self._jobs.priority_class, self._take_output)

    def _take_output(self, output: JobOutput) -> None:
        self._jobs.deliver(output)
        self._report_if_done()

    def _report_if_done(self) -> None:
        if self._synthesis and self._synthesis.is_done:
            self._on_done(self._synthesis)
