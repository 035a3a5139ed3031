"""The chance that the best command is what was said."""

import math
from typing import NamedTuple


class ConfidenceFeatures(NamedTuple):
    """The inputs of the logistic regression that gives a command's confidence.

    A grammar always finds some match, and a prompt may be echoed, so most are measured without either.
    """

    prompted_doubt: float  # nats by which the command falls short of certainty, per root of its words
    prompted_surprise: float  # nats by which its worst token trails the likeliest token there
    doubt: float  # the same two, with no prompt
    surprise: float
    shortfall: float  # the part of the doubt by which it trails Whisper's free guess
    sound_distance: float  # from that guess, in the words in which they differ most
    no_speech: float  # Whisper's own probability that nobody spoke
    length: float  # the logarithm of its words


# A logistic regression on synthesised speech, as printed by benchmarks/calibrate.py.
BIAS = 3.43
WEIGHTS = ConfidenceFeatures(
    prompted_doubt=-0.09,
    prompted_surprise=-0.24,
    doubt=-0.14,
    surprise=0.03,
    shortfall=-0.18,
    sound_distance=-2.46,
    no_speech=-0.49,
    length=0.62,
)


def probability(evidence: ConfidenceFeatures) -> float:
    logit = BIAS + sum(weight * value for weight, value in zip(WEIGHTS, evidence, strict=True))
    return 0.5 + math.tanh(logit / 2) / 2
