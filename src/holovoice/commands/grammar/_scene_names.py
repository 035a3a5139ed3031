"""The names of what is in the scene, as lists that any vocabulary can call."""

from collections.abc import Sequence

from holovoice.commands._sound_index import SoundIndex
from holovoice.commands.definition._model import VocabularyDefinition
from holovoice.commands.definition._scene_name import SceneName
from holovoice.commands.definition._summary import MAX_SUMMARISED_VALUES
from holovoice.commands.grammar._network import Node
from holovoice.commands.grammar._phrases import PhraseCompiler
from holovoice.sync.scheduler._slicing import may_pause


class SceneNameLists:
    """The names of the scene's objects, compiled to one subnetwork for each kind of object."""

    def __init__(self, names: Sequence[SceneName], language: str) -> None:
        phrases = PhraseCompiler(VocabularyDefinition(language, ()))
        end = Node(is_end=True)
        self.lists: dict[str, Node] = {}  # by kind, and under "" all of them
        for name in dict.fromkeys(each for given in names for each in (given, SceneName(given.text))):
            may_pause()
            entry = self.lists.setdefault(name.kind, Node())
            phrases.read(entry, name.text, in_list=True).link(end, effect=("value", name))
        self.sounds = SoundIndex(phrases.words, (), language)
        texts = tuple(dict.fromkeys(name.text for name in names))
        self.summary = texts if len(texts) <= MAX_SUMMARISED_VALUES else ()
