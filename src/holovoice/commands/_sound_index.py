"""Looks up a vocabulary's words and sentences by how they sound."""

from collections import defaultdict
from collections.abc import Iterable

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from holovoice.commands.language._phonemes import word_sounds
from holovoice.commands.language._words import sounds_of
from holovoice.sync.scheduler._slicing import may_pause

MAX_NEAREST = 2
MAX_DISTANCE = 0.6  # as a share of the phonemes. Unrelated sentences differ in about four fifths


class SoundIndex:
    """A vocabulary's words and sample sentences, by their phonemes."""

    def __init__(self, words: Iterable[str], sentences: Iterable[str], language: str) -> None:
        self._language = language
        self._words: defaultdict[str, list[str]] = defaultdict(list)
        self._sentences: dict[str, str] = {}
        for word in sorted(words):
            may_pause()
            self._words[word_sounds(word.lower(), language)].append(word)
        for sentence in sentences:
            may_pause()
            self._sentences[sentence] = sounds_of(sentence, language)

    def homophones(self, word: str) -> list[str]:
        """The other words that sound as this one does, such as "Reid" for "Reed"."""
        found = self._words.get(word_sounds(word.lower(), self._language), ())
        return [each for each in found if each.lower() != word.lower()]

    def nearest_sentences(self, text: str) -> list[tuple[float, str]]:
        """Each with its distance."""
        found = process.extract(
            sounds_of(text, self._language),
            self._sentences,
            scorer=Levenshtein.normalized_distance,
            score_cutoff=MAX_DISTANCE,
            limit=MAX_NEAREST,
        )
        return [(distance, sentence) for _, distance, sentence in found]
