"""Split from another module."""

from enum import IntEnum

import msgspec


class OverloadStep(IntEnum):
    NONE = 0
    NO_SPECULATION = 1
    NO_PARTIALS = 2
    NARROW_SEARCH = 3
    REFUSING = 4


class Shedding(msgspec.Struct, frozen=True, omit_defaults=True, tag_field="type", tag="shedding"):
    """What one session gives up just now."""

    step: OverloadStep = OverloadStep.NONE
    refuses: bool = False
    refuses_urgent: bool = False
