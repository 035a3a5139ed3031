"""A point in the app's world, in metres: +X right, +Y up, -Z forward."""

from collections.abc import Iterable
from typing import Annotated

import msgspec

_Metres = Annotated[float, msgspec.Meta(ge=-1e9, le=1e9)]
Position = tuple[_Metres, _Metres, _Metres]


def as_position(value: object) -> Position:
    try:
        numbers = [float(each) for each in value] if isinstance(value, Iterable) and not isinstance(value, str) else ()
        position: Position = msgspec.convert(numbers, Position)
    except (TypeError, ValueError, OverflowError, msgspec.ValidationError):
        raise ValueError("a position is three numbers, [x, y, z] in metres") from None
    return position
