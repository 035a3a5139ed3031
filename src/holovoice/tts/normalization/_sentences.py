"""Where the sentences of a written text end."""

import re

_NEVER_LAST = re.compile(r"\b(?:Mr|Ms|Mrs|Dr|Prof|[A-Z]|(?i:approx|e\.g|i\.e|vs|incl|excl|bzw|z\. ?B|ca|Nr))\.$")
_UNIT = re.compile(r"(?:[0-9] ?°?|°)[A-Z]\.$")  # not an initial
_BEFORE_NUMBER = re.compile(
    r"(?<![0-9] )\b(?i:dia|fig|max|min|qty|ref|rev|vol)\.$|\b(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\.$"
    r"|\w No\.$|\b(?i:part|serial|item|order|model|lot|batch|ticket) no\.$"
)
_NUMBER = re.compile(r"[-+$€£]?[0-9\U000f0001-\U000ffffd]")
_TIME = re.compile(r"\b[ap]\.m\.$")
_AFTER_TIME = re.compile(r"[A-Z]{2}|\w+day\b|[-\u2013(]")
_GERMAN_ORDINAL = re.compile(r"\b(?:[Aa]m|[Ii]m|[Vv]om|[Zz]um|[Dd](?:er|ie|as|en|em)) [0-9]{1,2}\.$")
_STOP = re.compile(r"[.!?][*_]{0,3} +(?=[^a-z ])|[\u3002\uff01\uff1f]")
_CONTEXT_CHARS = 16


def sentence_ends(text: str) -> list[int]:
    """The index after each sentence that another follows."""
    return [match.end() for match in _STOP.finditer(text) if not _is_abbreviation(text, match)]


def sentences(text: str) -> list[str]:
    ends = sentence_ends(text)
    found = (text[start:end].strip() for start, end in zip([0, *ends], [*ends, len(text)], strict=True))
    return [sentence for sentence in found if sentence]


def _is_abbreviation(text: str, stop: re.Match[str]) -> bool:
    before = text[max(0, stop.start() - _CONTEXT_CHARS) : stop.start() + 1]
    return bool(
        (_NEVER_LAST.search(before) and not _UNIT.search(before))
        or (_NUMBER.match(text, stop.end()) and _BEFORE_NUMBER.search(before))
        or (_TIME.search(before) and _AFTER_TIME.match(text, stop.end()))
        or _GERMAN_ORDINAL.search(before)
    )
