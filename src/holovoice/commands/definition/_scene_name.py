"""The name of something in the scene, which a list can take as a value."""

from typing import NamedTuple


class SceneName(NamedTuple):
    """What something in the scene is called."""

    text: str
    kind: str = ""
