"""The endpointer alone, on made-up hops and scripted results. No model runs."""

import pytest

from holovoice._arrays import samples_in
from holovoice.asr._recognition import Candidate, Recognition
from holovoice.audio._front_end import HOP, Hop
from holovoice.commands._match import Match
from holovoice.commands.definition._model import CommandAction
from holovoice.commands.definition.slots._base import Continuation
from holovoice.runtime.messages._endpointing import EndpointingOptions
from holovoice.runtime.messages._listening import ListeningOptions
from holovoice.runtime.messages._overload import OverloadStep, Shedding
from holovoice.runtime.session.turns import _timing as timing
from holovoice.runtime.session.turns._conditions import TurnConditions
from holovoice.runtime.session.turns._endpointer import Endpointer
from holovoice.runtime.session.turns._outcomes import Accepted
from holovoice.runtime.session.turns._steps import AttemptDropped, AttemptStarted, UtteranceEnded

USUAL = TurnConditions()


def command(confidence=0.99, **match):
    return Recognition("go", Candidate("go", Match(CommandAction("Go"), {}, **match), confidence, (), False))


def run(result, *milliseconds, conditions=USUAL, is_wearer=True):
    """Speech and silence in turn. Every attempt gets `result` once the endpointer waits for it."""
    endpointer = Endpointer(EndpointingOptions(), ListeningOptions(), "en")
    steps = []
    for i, duration in enumerate(milliseconds):
        power, speech = (1e-9, 0.0) if i % 2 else (0.01, 0.99)
        for _ in range(samples_in(duration) // HOP):
            steps += endpointer.add_hop(Hop(endpointer.now + HOP, [power], 0, speech, is_wearer=is_wearer), conditions)
            while attempt := endpointer.awaited_attempt:
                endpointer.add_result(attempt, result)
                steps += endpointer.resume(conditions)
    return steps


def of(kind, steps):
    return [step for step in steps if isinstance(step, kind)]


@pytest.mark.parametrize(
    ("result", "wait", "fires"),
    [
        (command(), timing.FIRE_AFTER_FADE, True),
        (command(0.6), timing.FIRE_AFTER_SILENCE, True),
        (command(continuation=Continuation.WORDS), timing.FIRE_OPEN_PHRASE_AFTER_SILENCE, True),
        (command(continuation=Continuation.VALUE), timing.FIRE_OPEN_VALUE_AFTER_SILENCE, True),
        (command(0.3), timing.REJECT_AFTER_SILENCE, False),
        (Recognition("go to", is_unfinished=True), timing.REJECT_UNFINISHED_AFTER_SILENCE, False),
    ],
)
def test_the_wait_depends_on_what_was_heard(result, wait, fires):
    (ended,) = of(UtteranceEnded, run(result, 800, 2000))
    assert ended.audio.stop - samples_in(800) == pytest.approx(wait, abs=HOP)
    assert isinstance(ended.outcome, Accepted) == fires


def test_an_attempt_is_dropped_when_the_voice_returns():
    steps = run(command(), 800, 56, 400, 1000)
    assert [each.attempt for each in of(AttemptDropped, steps)] == [of(AttemptStarted, steps)[0].attempt]
    assert len(of(UtteranceEnded, steps)) == 1


@pytest.mark.parametrize(
    ("circumstances", "reason"),
    [
        ({"is_wearer": False}, "bystander"),
        ({"conditions": TurnConditions(is_too_old=True)}, "too_late"),
        ({"conditions": TurnConditions(Shedding(OverloadStep.REFUSING, refuses=True))}, "overloaded"),
    ],
)
def test_some_speech_is_refused_without_being_recognised(circumstances, reason):
    steps = run(command(), 800, 2000, **circumstances)
    assert ([each.outcome.reason for each in of(UtteranceEnded, steps)], of(AttemptStarted, steps)) == ([reason], [])


def test_the_rest_of_overlong_speech_never_fires():
    assert [each.outcome.reason for each in of(UtteranceEnded, run(command(), 16_000, 2000))] == ["too_long"] * 2
