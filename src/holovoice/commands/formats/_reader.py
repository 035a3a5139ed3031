"""Tell a vocabulary's format, and read it."""

import re
from collections.abc import Callable

from holovoice.commands.definition._errors import VocabularyError
from holovoice.commands.definition._model import VocabularyDefinition
from holovoice.commands.formats._hassil import read_sentences
from holovoice.commands.formats._keywords import read_lines, read_list, read_speech_profile
from holovoice.commands.formats._srgs import read_srgs
from holovoice.commands.formats._yaml import parse_yaml


def _read_yaml(text: str) -> VocabularyDefinition:
    root = parse_yaml(text)
    return read_list(root) if isinstance(root.content, list) else read_sentences(root)


_READERS: dict[str, Callable[[str], VocabularyDefinition]] = {
    "yaml": _read_yaml,
    "srgs": read_srgs,
    "mrtk2": read_speech_profile,
    "keywords": read_lines,
}
_OTHER_NAMES = {"yml": "yaml", "json": "yaml", "hassil": "yaml", "xml": "srgs", "grxml": "srgs", "mrtk": "mrtk2"}


def read_definition(text: str, name: str | None, suffix: str) -> VocabularyDefinition:
    """With no format's name, the text decides. Only a file's suffix can insist on YAML."""
    name = _OTHER_NAMES.get(name.lower(), name.lower()) if name else _detect(text, suffix.lower())
    if name not in _READERS:
        raise VocabularyError(1, f"the format must be one of {', '.join(_READERS)}, not {name[:40]!r}")
    return _READERS[name](text)


def _detect(text: str, suffix: str) -> str:
    if text.lstrip().startswith("<"):
        return "srgs"
    if re.search(r"^(%TAG !u!|MonoBehaviour:)", text, re.MULTILINE):
        return "mrtk2"
    is_structured = re.search(r"^ *([\[{]|- |[\w\"']+:( *$| +[\[{#]))", text, re.MULTILINE)
    return "yaml" if is_structured or _OTHER_NAMES.get(suffix[1:], suffix[1:]) == "yaml" else "keywords"
