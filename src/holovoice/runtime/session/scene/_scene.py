"""The objects and anchors that a client has told of."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TypeVar

import msgspec
import numpy as np

from holovoice._errors import HoloVoiceError
from holovoice.commands.definition._scene_name import SceneName
from holovoice.commands.language._symbols import spelling
from holovoice.runtime.messages._requests import Aim, Anchor, ChangeScene, Id, SceneObject, Thing

MAX_THINGS = 10_000
MAX_NAME_CHARS, MAX_CONTEXT_CHARS = 200_000, 1_000_000  # of all of them together
USUAL_RADIUS_M = 0.1

T = TypeVar("T", bound=Thing)


class SceneTooLarge(HoloVoiceError):
    pass


class Scene:
    def __init__(self) -> None:
        self.things: dict[Id, SceneObject | Anchor] = {}
        self.deadlines_s: dict[Id, float] = {}
        self.it: Id | None = None  # the last thing acted on
        self.focus: Id | None = None  # the anchor that the wearer last attended to
        self._names: tuple[SceneName, ...] | None = ()
        self._members: defaultdict[Id, dict[Id, None]] = defaultdict(dict)  # by anchor
        self._lost: dict[Id, bool] = {}  # a frame may still name these. True for what went with its anchor
        self._name_chars = self._context_chars = 0

    @property
    def names(self) -> tuple[SceneName, ...]:
        if self._names is None:
            self._names = tuple(dict.fromkeys(name for each in self.things.values() for name in _names(each)))
        return self._names

    def called(self, name: SceneName) -> list[Id]:
        return [each.id for each in self.things.values() if name.text in _texts(each) and name.kind in ("", each.kind)]

    def anchor_of(self, id: Id | None) -> Id | None:
        thing = None if id is None else self.things.get(id)
        return thing.anchor if isinstance(thing, SceneObject) else thing.id if thing else None

    def under(self, anchor: Id | None) -> list[SceneObject | Anchor]:
        """The anchor and its objects; or with None, the objects that have no anchor."""
        if anchor is None:
            return [each for each in self.things.values() if self.anchor_of(each.id) is None]
        return [self.things[id] for id in (anchor, *self._members.get(anchor, ()))]

    def is_lost(self, id: Id | None) -> bool:
        return id in self._lost

    def attend(self, id: Id | None) -> None:
        if id is not None and id in self.things:
            self.focus = self.anchor_of(id)

    def update(self, change: ChangeScene, now_s: float) -> None:
        """All of its additions and updates, or if one is wrong, none."""
        things: dict[Id, SceneObject | Anchor] = {}
        given: list[SceneObject | Anchor] = [*(each for each in change.anchors if each.tracked), *change.objects]
        for thing in filter(self._is_news, given):
            things[thing.id] = _merged(things.get(thing.id) or self.things.get(thing.id), thing)
        self._check(things)
        for id, thing in things.items():
            if isinstance(thing, Anchor) and id not in self.things and self.focus is None:
                self.focus = id
            self._put(id, thing)
            self._lost.pop(id, None)
            if isinstance(thing, Anchor) and thing.ttl_ms is not None:
                self.deadlines_s[id] = now_s + thing.ttl_ms / 1000
        self.it = self.it if change.it is None else change.it

    def remove(self, id: Id) -> list[Id]:
        """Return all that goes with it."""
        is_anchor = isinstance(self.things.get(id), Anchor)
        gone = [each.id for each in self.under(id)] if is_anchor else [id]
        self._lost |= dict.fromkeys(gone, is_anchor)
        for each in gone:
            self._put(each, None)
        self._members.pop(id, None)
        self.deadlines_s.pop(id, None)
        for each in list(self._lost)[:-MAX_THINGS] if len(self._lost) > 2 * MAX_THINGS else ():
            del self._lost[each]
        self.it = None if self.it in gone else self.it
        self.focus = None if self.focus == id else self.focus
        return gone

    def cast(self, aims: list[Aim]) -> list[Aim]:
        """Give each ray that names no object the nearest of the spheres that it meets."""
        if not any(aim.ray and aim.object is None for aim in aims):
            return aims
        placed = [each for each in self.things.values() if each.position and (each.radius or type(each) is not Anchor)]
        centres = np.array([each.position for each in placed]).reshape(-1, 3)
        radii = np.array([USUAL_RADIUS_M if each.radius is None else each.radius for each in placed])

        def hit(aim: Aim) -> Aim:
            if not aim.ray or aim.object is not None or not (length := np.linalg.norm(aim.ray.direction)):
                return aim
            direction, offsets = np.array(aim.ray.direction) / length, centres - aim.ray.origin
            along = offsets @ direction
            room = radii**2 - (offsets**2).sum(axis=1) + along**2
            distances = np.where((room >= 0) & (along > 0), along - np.sqrt(room.clip(0)), np.inf)
            if not np.isfinite(distances).any():
                return aim
            x, y, z = (aim.ray.origin + direction * max(0, distances.min())).round(4).tolist()
            return Aim(placed[distances.argmin()].id, aim.point or (x, y, z), aim.ray)

        return list(map(hit, aims))

    def _is_news(self, thing: SceneObject | Anchor) -> bool:
        """A client may still be moving an object that has just gone with its anchor."""
        return not self._lost.get(thing.id) or isinstance(thing, Anchor) or thing.anchor is not None or bool(thing.name)

    def _check(self, things: dict[Id, SceneObject | Anchor]) -> None:
        olds = [self.things[id] for id in things if id in self.things]
        for thing in things.values():
            anchor = thing.anchor if isinstance(thing, SceneObject) else None
            if anchor is not None and not isinstance(things.get(anchor) or self.things.get(anchor), Anchor):
                raise HoloVoiceError(f"{thing.id!r} belongs to the anchor {anchor!r}, which is not in the scene")
        (new_names, new_context), (old_names, old_context) = _sizes(things.values()), _sizes(olds)
        for size, limit, what in (
            (len(self.things) + len(things) - len(olds), MAX_THINGS, "objects and anchors"),
            (self._name_chars + new_names - old_names, MAX_NAME_CHARS, "characters of names"),
            (self._context_chars + new_context - old_context, MAX_CONTEXT_CHARS, "characters of context"),
        ):
            if size > limit:
                raise SceneTooLarge(f"the scene would have {size:,} {what}; the limit is {limit:,}")

    def _put(self, id: Id, thing: SceneObject | Anchor | None) -> None:
        old = self.things.get(id)
        for each, sign in ((old, -1), (thing, 1)):
            names, context = _sizes([each] if each else [])
            self._name_chars += sign * names
            self._context_chars += sign * context
        if (old and (_texts(old), old.kind)) != (thing and (_texts(thing), thing.kind)):
            self._names = None
        if isinstance(old, SceneObject) and old.anchor is not None:
            del self._members[old.anchor][id]
        if isinstance(thing, SceneObject) and thing.anchor is not None:
            self._members[thing.anchor][id] = None
        if thing:
            self.things[id] = thing
        else:
            self.things.pop(id, None)


def _merged(old: Thing | None, new: T) -> T:
    if old is None:
        return new
    if type(old) is not type(new):
        raise HoloVoiceError(f"{new.id!r} is the id of both an object and an anchor")
    kept = {name: getattr(old, name) for name, value in msgspec.structs.asdict(new).items() if value is None}
    return msgspec.structs.replace(new, **kept)


def _texts(thing: Thing) -> tuple[str, ...]:
    return (thing.name, *(thing.aliases or ())) if thing.name else thing.aliases or ()


def _names(thing: Thing) -> list[SceneName]:
    return [SceneName(text, thing.kind or "") for text in _texts(thing) if text[:1].isalnum() or spelling(text)]


def _sizes(things: Iterable[Thing]) -> tuple[int, int]:
    sizes = [(sum(map(len, _texts(each))), len(each.context or "")) for each in things]
    return sum(names for names, _ in sizes), sum(context for _, context in sizes)
