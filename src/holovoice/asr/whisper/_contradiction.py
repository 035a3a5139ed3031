"""Differences between a command and what Whisper heard that no score may outweigh."""

import re

from holovoice.commands.language._lexicon import lexicon
from holovoice.commands.language._number_words import digits_by_spelling, spell_out
from holovoice.commands.language._symbols import spelling


def contradicts(heard: str, command: str, language: str) -> bool:
    """Where a vocabulary lacks "sixty", "D" or "computer", it finds "sixteen", "B" or "compute" all too near."""
    before, _, after = spelling(heard).partition(spelling(command))
    if not before and after not in ("", "s"):
        return True
    commanded = _numbers(command, language)
    if commanded and _numbers(heard, language) - commanded - lexicon(language).homophones.keys():
        return True
    return bool(_letters(command) and _letters(heard) - _letters(command) - {"a", "i"})


def may_be_cut_short(heard: str, command: str, language: str) -> bool:
    """Whisper finishes a word that was only begun: "fif" as "fifteen", where "fifty" was coming."""
    said = spelling(heard)
    meant = spelling(command)
    last_word = "".join(re.findall(r"\w+", command)[-1:])
    return (said != meant and meant.startswith(said)) or bool(_numbers(last_word, language))


def _numbers(text: str, language: str) -> set[str]:
    words = re.findall(r"\w+", spell_out(text.replace(",", ""), language).lower())
    return {word for word in words if digits_by_spelling(language).get(word, "").isdecimal()}


def _letters(text: str) -> set[str]:
    """Those that stand alone."""
    return set(re.findall(r"(?<![\w'\u2019])[a-z](?![\w'\u2019])", text.lower()))
