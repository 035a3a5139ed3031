"""The chance that the best command is what was said."""

import math
from typing import NamedTuple


class Evidence(NamedTuple):
    """A grammar always finds some match, so all of this compares the match with something outside it."""

    shortfall: float  # nats by which the command trails Whisper's free guess, per root of its words
    surprise: float  # nats by which its worst token trails the likeliest token there
    no_speech: float  # Whisper's own probability that nobody spoke
    length: float  # the logarithm of its words


# A logistic regression on synthesised speech, as printed by benchmarks/calibrate.py.
BIAS = 3.97
WEIGHTS = Evidence(shortfall=-0.52, surprise=-0.62, no_speech=-2.81, length=0.48)


def probability(evidence: Evidence) -> float:
    logit = BIAS + sum(weight * value for weight, value in zip(WEIGHTS, evidence, strict=True))
    return 0.5 + math.tanh(logit / 2) / 2
