"""What is legal in a vocabulary, but will not work as its author hopes."""

import re
from collections.abc import Callable, Iterator

from holovoice.commands._examples import examples
from holovoice.commands._lexicon import lexicon
from holovoice.commands._responses import render
from holovoice.commands._symbols import spelling
from holovoice.commands._vocabulary import Vocabulary

MAX_EXAMPLES = 20_000


def lint(vocabulary: Vocabulary, pronounce: Callable[[str], str] | None) -> list[str]:
    """Without a way to pronounce, only the homophones in the lexicon are found."""
    findings = sorted({*_clashes(vocabulary, pronounce), *_responses(vocabulary)})
    return [f"{vocabulary.source.path}:{line}: {warning}" for line, warning in findings]


def _clashes(vocabulary: Vocabulary, pronounce: Callable[[str], str] | None) -> Iterator[tuple[int, str]]:
    homophones = lexicon(vocabulary.language).homophones
    first_by_sound: dict[str, tuple[str, object]] = {}
    reported: set[object] = set()
    left = MAX_EXAMPLES
    for block in vocabulary.definition.blocks:
        for sentence in block.sentences:
            for text in examples(block, sentence)[: max(1, left)]:
                left -= 1
                if (match := vocabulary.match(text)) is None:
                    continue
                if match.intent != block.intent and (sentence.line, match.intent) not in reported:
                    reported.add((sentence.line, match.intent))
                    yield sentence.line, f"{text!r} fires {match.intent}, which comes first, and not {block.intent}"
                words = [min(word, *homophones.get(word, (word,))) for word in text.lower().split()]
                sounds = [spelling(" ".join(words))]
                if pronounce:
                    sounds.append("/" + re.sub("[\u02c8\u02cc\\W]", "", pronounce(text)))  # without stress marks
                meaning = (match.intent, match.slots)
                for sound in sounds:
                    other, other_meaning = first_by_sound.setdefault(sound, (text, meaning))
                    difference = frozenset(set(text.split()) ^ set(other.split()))
                    if other_meaning != meaning and difference not in reported:
                        reported.add(difference)
                        yield sentence.line, f"{text!r} and {other!r} are homophones, so speech cannot tell them apart"


def _responses(vocabulary: Vocabulary) -> Iterator[tuple[int, str]]:
    for block in vocabulary.definition.blocks:
        if re.search(r"\{[{%]", render(block.response, {})):
            yield block.response_line, "only {{ slots.NAME }} is replaced; the rest will be read aloud as it stands"
