"""What a path through a grammar notes on its way, from which a sentence's meaning is worked out."""

from typing import Any, Literal

_OfSlots = Literal["value", "add", "scale", "slot", "scene_slot", "open", "close"]  # the last two bound free text
_OfTags = Literal["enter", "leave", "words", "tag"]
Effect = tuple[Literal["wake", "layer", "block"] | _OfSlots | _OfTags, Any]
