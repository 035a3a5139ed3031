"""What a client asks of its session. These are also the bridge's messages, and a recording's entries."""

from typing import Annotated, Literal

import msgspec

from holovoice._position import Position

LABEL_CHARS = 256
CONTEXT_CHARS = 4000

Label = Annotated[str, msgspec.Meta(max_length=LABEL_CHARS)]
Id = Label | Annotated[int, msgspec.Meta(ge=-(2**53), le=2**53)]


class _Request(msgspec.Struct, frozen=True, omit_defaults=True, tag_field="type"):
    pass


class ChangeVocabulary(_Request, frozen=True, tag="vocabulary"):
    """With `enabled` and no content, it switches one on or off. Otherwise, with no content, it removes one."""

    id: Label
    keywords: tuple[str, ...] | None = None
    format: Label | None = None
    document: str | None = None
    scope: Literal["app", "menu", "object"] | None = None
    object: Id | None = None
    enabled: bool | None = None
    strictness: Label | Annotated[float, msgspec.Meta(ge=0, lt=1)] | None = None


class Thing(msgspec.Struct, frozen=True, omit_defaults=True):
    """What an update leaves out stays as it is."""

    id: Id
    name: Label | None = None
    aliases: Annotated[tuple[Label, ...], msgspec.Meta(max_length=16)] | None = None
    kind: Label | None = None
    position: Position | None = None
    radius: Annotated[float, msgspec.Meta(ge=0, le=1e6)] | None = None
    context: Annotated[str, msgspec.Meta(max_length=CONTEXT_CHARS)] | None = None


class SceneObject(Thing, frozen=True):
    anchor: Id | None = None


class Anchor(Thing, frozen=True):
    tracked: bool = True
    ttl_ms: Annotated[float, msgspec.Meta(ge=0, le=1e12)] | None = None


class ChangeScene(_Request, frozen=True, tag="scene"):
    anchors: tuple[Anchor, ...] = ()
    objects: tuple[SceneObject, ...] = ()
    remove: tuple[Id, ...] = ()
    it: Id | None = None


class Ray(msgspec.Struct, frozen=True):
    origin: Position
    direction: Position


class Aim(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """Where the eyes or a hand pointed."""

    object: Id | None = None
    point: Position | None = None
    ray: Ray | None = None


class Aimed(_Request, frozen=True, gc=False, tag="aim"):
    """The part of a `frame` that a session needs."""

    time_us: int
    gaze: Aim | None = None
    hand: Aim | None = None


class Dictate(_Request, frozen=True, tag="dictation"):
    active: bool = True
    mode: Literal["continuous", "note"] = "continuous"
    silence_ms: Annotated[float, msgspec.Meta(ge=500, le=60_000)] = 2000  # that ends a note


class AskHelp(_Request, frozen=True, tag="help"):
    pass
