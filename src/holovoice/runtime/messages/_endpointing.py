"""Split from another module."""

from dataclasses import dataclass


@dataclass(frozen=True)
class EndpointingOptions:
    """How a session weighs speed against a wrong command."""

    patience: float = 1.0
    has_second_opinion: bool = False
