"""The compiled vocabularies of every session. Sessions share what is equal, and it goes with the last of them."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from holovoice.commands._active_grammar import ActiveGrammar
from holovoice.commands._selection import GrammarSelection
from holovoice.commands._vocabulary import Vocabulary, VocabularySource
from holovoice.commands.definition._scene_name import SceneName
from holovoice.commands.grammar._scene_names import SceneNameLists
from holovoice.commands.language._numerals import numeral_transducer
from holovoice.sync.scheduler._job import SlicedJob
from holovoice.sync.scheduler._slicing import in_slices

RECENT_GRAMMARS = 4  # for each session, so that a menu or a question can come and go at no cost


@dataclass
class _SessionEntries:
    """The compiled vocabularies and grammars that one session keeps alive in the cache."""

    vocabularies: dict[str | None, Vocabulary] = field(default_factory=dict)  # by name
    grammars: dict[GrammarSelection, ActiveGrammar] = field(default_factory=dict)


class GrammarCache:
    """The worker's cache of compiled vocabularies and grammars.

    Whatever is asked for and missing is compiled, so a restarted worker needs to be told nothing.
    """

    def __init__(self) -> None:
        self._entries: defaultdict[str, _SessionEntries] = defaultdict(_SessionEntries)  # by session
        self._vocabularies = WeakValueDictionary[VocabularySource, Vocabulary]()
        self._names = WeakValueDictionary[tuple[tuple[SceneName, ...], str], SceneNameLists]()
        self._grammars = WeakValueDictionary[GrammarSelection, ActiveGrammar]()

    def vocabulary(self, owner: str, source: VocabularySource) -> SlicedJob[Vocabulary]:
        def build() -> Vocabulary:
            built = Vocabulary(source)
            _ = built.summary, built.sounds, numeral_transducer(built.language)  # now, while the work can be sliced
            return built

        if (found := self._vocabularies.get(source)) is None:
            found = self._vocabularies.setdefault(source, (yield from in_slices(build)))
        self._entries[owner].vocabularies[source.name] = found
        return found

    def active_grammar(self, owner: str, selection: GrammarSelection) -> SlicedJob[ActiveGrammar]:
        if (found := self._grammars.get(selection)) is None:
            found = self._grammars.setdefault(selection, (yield from self._assemble(owner, selection)))
        recent = self._entries[owner].grammars
        recent.pop(selection, None)
        recent[selection] = found
        if len(recent) > RECENT_GRAMMARS:
            del recent[next(iter(recent))]
        return found

    def keep_only(self, owner: str, names: Container[str | None]) -> None:
        entries = self._entries[owner]
        entries.vocabularies = {name: each for name, each in entries.vocabularies.items() if name in names}

    def release(self, owner: str) -> None:
        self._entries.pop(owner, None)

    def _assemble(self, owner: str, selection: GrammarSelection) -> SlicedJob[ActiveGrammar]:
        compiled: dict[VocabularySource, Vocabulary] = {}
        for source in (*(selection.asking or ())[:1], *selection.sources):
            compiled[source] = yield from self.vocabulary(owner, source)
        key = selection.names, compiled[selection.sources[-1]].language
        if (names := self._names.get(key)) is None and selection.names:
            names = self._names[key] = yield from in_slices(lambda: SceneNameLists(*key))
        return ActiveGrammar(selection, compiled, names)
