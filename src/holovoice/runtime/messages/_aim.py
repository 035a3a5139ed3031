"""Where the wearer is looking and pointing."""

import msgspec

from holovoice._position import Position
from holovoice.runtime.messages._requests import Id


class Ray(msgspec.Struct, frozen=True):
    """A line of sight or of pointing, in the app's world."""

    origin: Position
    direction: Position


class Aim(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """What the eyes or a hand point at: an object, a point, a ray, or several of those."""

    object: Id | None = None
    point: Position | None = None
    ray: Ray | None = None


class AimSample(msgspec.Struct, frozen=True, omit_defaults=True, gc=False, tag_field="type", tag="aim"):
    """The aims of the eyes and of a hand at one time. It is the part of a `frame` message that a session needs."""

    time_us: int
    gaze: Aim | None = None
    hand: Aim | None = None
