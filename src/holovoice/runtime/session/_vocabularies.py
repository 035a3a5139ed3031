"""One session's vocabularies. The worker compiles them, and a change takes effect in line with the audio."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from holovoice._textfile import normalise_text
from holovoice.commands._selection import GrammarSelection
from holovoice.commands._vocabulary import Vocabulary, VocabularySource
from holovoice.commands.definition._errors import VocabularyError
from holovoice.commands.definition._model import parse_strictness
from holovoice.runtime.inference._requests import Compile
from holovoice.runtime.messages._events import Error, Event, VocabularyReady
from holovoice.runtime.messages._requests import ChangeVocabulary, Id
from holovoice.runtime.session.queues._inputs import InputQueue
from holovoice.runtime.session.queues._jobs import JobKind
from holovoice.sync.scheduler._job import JobOutput

MAX_VOCABULARIES = 500
MAX_CHARS = 1_000_000  # of all of them together

_SCOPES = ("object", "menu", "app")


@dataclass(frozen=True)
class _Held:
    source: VocabularySource
    scope: str
    object: Id | None
    is_enabled: bool
    has_urgent: bool


class SessionVocabularies:
    def __init__(
        self,
        owner: str,
        main: Vocabulary,
        line: InputQueue,
        emit: Callable[[Event], None],
        on_change: Callable[[list[str]], None],
    ) -> None:
        """`on_change` gets the replies that a new vocabulary makes likely."""
        self.main, self._owner, self._line, self._emit, self._on_change = main, owner, line, emit, on_change
        self._held: dict[str, _Held] = {}
        self._enabled: list[_Held] = []  # in order of precedence

    @property
    def names(self) -> frozenset[str | None]:
        return frozenset([None, *self._held])

    @property
    def has_urgent(self) -> bool:
        return self.main.has_urgent or any(each.has_urgent for each in self._enabled)

    def source_of(self, id: str, *, is_servers: bool) -> VocabularySource | None:
        if is_servers:
            return self.main.source
        return held.source if (held := self._held.get(id)) and held.is_enabled else None

    def object_of(self, id: str) -> Id | None:
        return held.object if (held := self._held.get(id)) else None

    def selection(self, looked_at: Id | None) -> GrammarSelection:
        closed = frozenset(i for i, each in enumerate(self._enabled) if each.object not in (None, looked_at))
        return GrammarSelection((*(each.source for each in self._enabled), self.main.source), closed)

    def reload(self, main: Vocabulary) -> None:
        self.main = main
        self._settle(main.id)

    def change(self, change: ChangeVocabulary) -> None:
        has_content = change.keywords is not None or change.document is not None
        if change.keywords or (change.document or "").strip():
            self._add(change)
        elif not (has_content or change.enabled is not None or change == ChangeVocabulary(change.id)):
            self._refuse(change, f"{change.id}: to change its scope or strictness, send its content again")
        elif has_content or change.enabled is None:
            self._held.pop(change.id, None)
            self._settle(change.id)
        elif held := self._held.get(change.id):
            self._held[change.id] = replace(held, is_enabled=change.enabled)
            self._settle(change.id)
        else:
            self._refuse(change, f"there is no vocabulary {change.id!r} to switch")

    def _add(self, change: ChangeVocabulary) -> None:
        try:
            scope, source = _scope(change), self._source(change)
        except VocabularyError as mistake:
            self._refuse(change, f"{change.id}: {mistake}")
            return
        others = [len(held.source.text) for id, held in self._held.items() if id != change.id]
        if len(others) >= MAX_VOCABULARIES or sum(others) + len(source.text) > MAX_CHARS:
            limits = f"{MAX_VOCABULARIES} vocabularies, with {MAX_CHARS:,} characters in all"
            self._refuse(change, f"{change.id}: the limit is {limits}", "too_large")
            return

        def compiled(output: JobOutput) -> None:
            if output.error:
                self._refuse(change, str(output.error))
                return
            self._held.pop(change.id, None)
            self._held[change.id] = _Held(
                source, scope, change.object, change.enabled is not False, output.value.has_urgent
            )
            self._settle(change.id, output.value.likely_replies)

        self._line.ask(Compile(self._owner, source, self.names), compiled, JobKind.COMPILATION)

    def _source(self, change: ChangeVocabulary) -> VocabularySource:
        if change.keywords and change.document:
            raise VocabularyError(1, "give `keywords` or a `document`, not both")
        strictness = parse_strictness(given, 1) if isinstance(given := change.strictness, str) else given
        # One to a line, so that a mistake's line is the keyword's number.
        listed = "\n".join(msgspec.json.encode(each).decode() + "," for each in change.keywords or ())
        text, kind = (
            (f"[{listed[:-1]}]", "json") if change.keywords else (normalise_text(change.document or ""), change.format)
        )
        return VocabularySource(
            Path(), text, self.main.source.language, kind, strictness, change.id, self.main.language
        )

    def _settle(self, id: str, replies: list[str] | None = None) -> None:
        newest_first = (each for each in reversed(self._held.values()) if each.is_enabled)
        self._enabled = sorted(newest_first, key=lambda each: _SCOPES.index(each.scope))
        self._emit(VocabularyReady(id))
        self._on_change(replies or [])

    def _refuse(self, change: ChangeVocabulary, message: str, code: str = "bad_vocabulary") -> None:
        self._emit(Error(code, message, id=change.id))


def _scope(change: ChangeVocabulary) -> str:
    scope = change.scope or ("app" if change.object is None else "object")
    if (scope == "object") != (change.object is not None):
        raise VocabularyError(1, "the scope `object` and the field `object` go together")
    return scope
