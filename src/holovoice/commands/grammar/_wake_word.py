"""A wake word is one more phrase in the network, so it needs no training."""

from holovoice._errors import HoloVoiceError
from holovoice.commands.definition._model import VocabularyDefinition
from holovoice.commands.grammar._network import GAP, OWED, Link, Node
from holovoice.commands.grammar._phrases import PhraseCompiler
from holovoice.commands.language._lexicon import UNSPACED_LANGUAGES, lexicon
from holovoice.commands.language._symbols import locate, spelling

MAX_CHARS = 64
ALONE = -1  # in place of a block's number


def check_wake_word(word: str) -> None:
    if len(word) > MAX_CHARS:
        raise HoloVoiceError(f"the wake word has {len(word)} characters; the limit is {MAX_CHARS}")
    if not any(char.isalpha() for char in word):
        raise HoloVoiceError(f"the wake word {word!r} has no letters")


def add_wake_word(commands: Node, word: str, definition: VocabularyDefinition) -> Node:
    """Return a new entry, and leave the commands' own as it is."""
    phrases = PhraseCompiler(definition)
    entry = phrases.edge()
    said = Node()
    end = phrases.edge()
    end.is_end = True
    entry.link(commands)
    for greeting in ("", *lexicon(definition.language).greetings):
        phrases.read(entry, f"{greeting} {word}".strip(), in_list=True).link(said, effect=("wake", None))
    said.links += [Link(commands, border=GAP | OWED), Link(end, effect=("block", ALONE), border=GAP)]
    return entry


def after_wake_word(text: str, word: str, language: str) -> str | None:
    """The rest of a text that begins with the wake word."""
    for greeting in ("", *lexicon(language).greetings):
        if (whole := spelling(text)).startswith(opening := spelling(f"{greeting} {word}")):
            start = locate(text, len(opening), len(whole)).start
            is_whole_word = (
                language in UNSPACED_LANGUAGES or not text[start - 1 : start + 1].isalnum() or whole == opening
            )
            return text[start:] if is_whole_word else None
    return None
