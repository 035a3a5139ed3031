"""The chance that the best command is what was said."""

import math
from typing import NamedTuple


class ConfidenceFeatures(NamedTuple):
    """The inputs of the logistic regression that gives a command's confidence.

    A grammar always finds some match, and a prompt may be echoed, so most are measured without either.
    """

    primed_doubt: float  # nats by which the command falls short of certainty, per root of its words
    primed_surprise: float  # nats by which its worst token trails the likeliest token there
    doubt: float  # the same two, with no prompt
    surprise: float
    shortfall: float  # the part of the doubt by which it trails Whisper's free guess
    no_speech: float  # Whisper's own probability that nobody spoke
    length: float  # the logarithm of its words


# A logistic regression on synthesised speech, as printed by benchmarks/calibrate.py.
BIAS = 4.91
WEIGHTS = ConfidenceFeatures(
    primed_doubt=-0.38,
    primed_surprise=-0.34,
    doubt=-0.21,
    surprise=-0.38,
    shortfall=-0.05,
    no_speech=-0.03,
    length=0.46,
)


def probability(evidence: ConfidenceFeatures) -> float:
    logit = BIAS + sum(weight * value for weight, value in zip(WEIGHTS, evidence, strict=True))
    return 0.5 + math.tanh(logit / 2) / 2
