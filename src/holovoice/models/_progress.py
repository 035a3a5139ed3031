"""Progress bars, on standard error."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


def track(steps: Sequence[T], description: str) -> Iterable[T]:
    from rich import progress  # late: a warm start draws no bar
    from rich.console import Console

    return progress.track(steps, description, console=Console(stderr=True))
