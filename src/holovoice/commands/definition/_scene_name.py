"""Split from another module."""

from typing import NamedTuple


class SceneName(NamedTuple):
    """What something in the scene is called."""

    text: str
    kind: str = ""
