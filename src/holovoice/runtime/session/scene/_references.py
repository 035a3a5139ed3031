"""What an utterance referred to: by a look, a pointing word, a pronoun or a name."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, field, replace

from holovoice.commands._match import Match
from holovoice.commands._pointing import PointingWord
from holovoice.runtime.messages._events import Pointer
from holovoice.runtime.messages._requests import Aim, Id
from holovoice.runtime.session.scene._aims import AimHistory
from holovoice.runtime.session.scene._scene import Scene
from holovoice.runtime.session.turns._steps import Refused

ATTENTIVE = 0.75  # of an utterance. After that the eyes are on their way, and in noise the voice has ended


@dataclass(frozen=True)
class ResolvedUtterance:
    utterance: int
    text: str
    start_us: int
    end_us: int
    confidence: float = 1.0
    direction: dict[str, float] | None = None
    target: Id | None = None
    pointers: tuple[Pointer, ...] = ()
    named: dict[str, Id] = field(default_factory=dict)  # the object in each slot of a scene list

    @property
    def objects(self) -> set[Id | None]:
        return {self.target, *(each.object for each in self.pointers), *self.named.values()} - {None}


class ReferenceResolver:
    def __init__(self, time_us: Callable[[int], int]) -> None:
        self.scene = Scene()
        self.aims, self._time_us = AimHistory(self.scene), time_us

    def looked_at(self, voice: range | None) -> Id | None:
        """With no voice, as for typed text, it is what is looked at now."""
        attentive = voice and range(voice.start, voice.start + max(1, round(len(voice) * ATTENTIVE)))
        found = self._during(attentive) if self.aims else None
        return found[1].object if found else None

    def as_now(self) -> "ReferenceResolver":
        """A copy whose gaze stays where it is, for typed text that has yet to be read."""
        kept = copy(self)
        kept.aims = self.aims.frozen()
        return kept

    def point(
        self, said: ResolvedUtterance, voice: range | None, words: Sequence[PointingWord] = ()
    ) -> ResolvedUtterance:
        """The words' samples count from the stream's beginning."""
        pointers = [(word.kind, self._pointer(word, voice and word.at)) for word in words]
        things = [each.object if each else None for kind, each in pointers if kind != "place"]
        target = things[0] if things else self.looked_at(voice)
        found = tuple(each or Pointer(word.word, "none") for word, (_, each) in zip(words, pointers, strict=True))
        return replace(said, target=target, pointers=found if any(each for _, each in pointers) else ())

    def name(self, said: ResolvedUtterance, match: Match) -> ResolvedUtterance | Refused:
        named = dict(said.named)
        for slot, name in match.names.items():
            if name is None:
                named |= {slot: value} if isinstance(value := match.slots[slot], str | int) else {}
            elif not (ids := self.scene.called(name)):
                return Refused(said.text, "gone", "what it names has left the scene")
            elif len(ids) > 1 and not (ids := _among(ids, said.target) or _among(ids, self.scene.it)):
                return Refused(said.text, "ambiguous", f"more than one thing is called {name.text!r}; look at one")
            else:
                named[slot] = ids[0]
        return replace(said, named=named)

    def anchors(self, said: ResolvedUtterance) -> frozenset[Id]:
        return frozenset(anchor for each in said.objects if (anchor := self.scene.anchor_of(each)) is not None)

    def note_acted_on(self, said: ResolvedUtterance) -> None:
        if (thing := next(iter(said.named.values()), said.target)) is not None:
            self.scene.it = thing
            self.scene.attend(thing)

    def _pointer(self, word: PointingWord, samples: range | None) -> Pointer | None:
        if word.kind == "pronoun" and self.scene.it is not None and not self.scene.is_lost(self.scene.it):
            return Pointer(word.word, "memory", self.scene.it)
        if not (found := self._during(samples)):
            return None
        source, aim = found
        time_us = self._time_us((samples.start + samples.stop) // 2) if samples else None
        return Pointer(word.word, source, aim.object, aim.point, aim.ray, time_us)

    def _during(self, samples: range | None) -> tuple[str, Aim] | None:
        if not samples:
            return self.aims.during(self.aims.latest(), self.aims.latest())
        return self.aims.during(self._time_us(samples.start), self._time_us(samples.stop))


def _among(ids: list[Id], wanted: Id | None) -> list[Id]:
    return [each for each in ids if each == wanted]
