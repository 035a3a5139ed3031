"""The words of a command that stand for something in the scene."""

import re
from typing import Literal, NamedTuple

from holovoice.commands._match import Match
from holovoice.commands.language._lexicon import UNSPACED_LANGUAGES, lexicon

MAX_POINTERS = 8

Kind = Literal["thing", "place", "pronoun"]


class PointingWord(NamedTuple):
    """A word such as "that", "there" or "it", and where it stands in a command."""

    word: str
    kind: Kind
    at: range  # its characters, or once it is timed, its samples


def pointing_words(text: str, match: Match) -> list[PointingWord]:
    words = lexicon(match.language)
    groups: dict[Kind, tuple[str, ...]] = {"thing": words.things, "place": words.places, "pronoun": words.pronouns}
    known = {
        written: (word, kind)
        for kind, group in groups.items()
        for word in group
        for written in (word, *words.homophones.get(word, ()))
    }
    pattern = "|".join(known) if match.language in UNSPACED_LANGUAGES else r"[\w']+"
    found = [
        PointingWord(*known[each[0].lower()], range(*each.span()))
        for each in re.finditer(pattern, text)
        if each[0].lower() in known and not any(each.start() in span for span in match.all_free_text)
    ]
    return found[: MAX_POINTERS * len(match.commands)]
