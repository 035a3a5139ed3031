"""The priority classes that a token can grant."""

from typing import Literal, get_args

Rank = Literal["critical", "high", "normal", "low"]

RANKS: tuple[Rank, ...] = get_args(Rank)
USUAL: Rank = "normal"

# Work overtakes that of a higher class once it has waited for longer by the difference.
HEAD_START_S: dict[Rank, float] = {"critical": 0, "high": 3, "normal": 4.5, "low": 6}
