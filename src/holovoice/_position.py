"""The type of a point in the app's world, in metres: +X right, +Y up, -Z forward."""

from collections.abc import Iterable
from typing import Annotated

import msgspec

_Metres = Annotated[float, msgspec.Meta(ge=-1e9, le=1e9)]
Position = tuple[_Metres, _Metres, _Metres]

_NOT_A_POSITION = "a position is three numbers, [x, y, z] in metres"


def as_position(value: object) -> Position:
    """Convert any three numbers, such as a list or a NumPy array, or raise `ValueError`."""
    if isinstance(value, str) or not isinstance(value, Iterable):
        raise ValueError(_NOT_A_POSITION)
    try:
        position: Position = msgspec.convert([float(each) for each in value], Position)
    except (TypeError, ValueError, OverflowError, msgspec.ValidationError):
        raise ValueError(_NOT_A_POSITION) from None
    return position
