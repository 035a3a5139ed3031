"""Cut a reply into clauses, so that the first is heard while the rest are still to be made."""

import re
import textwrap

SHORT_SENTENCE = 40  # characters, up to which a comma is not worth a cut
MAX_CLAUSE = 120  # bounds the one slice of synthesis that cannot be interrupted

_SENTENCE_END = re.compile(r"(?<!\bMr)(?<!\bMs)(?<!\bDr)(?<!\bMrs)(?<!\b[A-Z])([.!?]) (?![a-z])|([\u3002\uff01\uff1f])")


def clauses(text: str) -> list[str]:
    found = []
    for sentence in _SENTENCE_END.sub(r"\1\2\n", " ".join(text.split())).split("\n"):
        for part in re.split(r"(?<=[,;:]) ", sentence) if len(sentence) > SHORT_SENTENCE else [sentence]:
            found += textwrap.wrap(part, MAX_CLAUSE)
    return [clause for clause in found if any(char.isalnum() for char in clause)]
