"""Pauses, chains, urgent words and answers, through a whole session."""

import pytest
from _virtual_client import VirtualClient
from scripted import scripted_scores
from support import commands, recording, rejections, replay, replayer
from talks import of, only

from holovoice._arrays import SAMPLE_RATE
from holovoice.runtime.inference._requests import Speak
from holovoice.runtime.messages._aim import Aim
from holovoice.runtime.messages._events import Command, Question, QuestionEnd, Rejected, ReplyStart, Speech
from holovoice.runtime.messages._listening import Listen
from holovoice.runtime.messages._requests import Text

PLANT = """
strictness: low
intents:
  Stop: {urgent: true, data: [{sentences: [stop]}]}
  Follow: {data: [{sentences: [stop following me]}]}
  Select: {data: [{sentences: ["select the {part}", "select that"]}]}
  Open: {data: [{sentences: ["open the valve"]}]}
  Lock: {data: [{sentences: ["lock the arm"]}]}
  Rotate: {data: [{sentences: ["rotate it {1..360:degrees} degrees"]}]}
  Reading: {data: [{sentences: ["the reading is {reading} [bar]"]}]}
  Serial: {data: [{sentences: ["serial number {serial}"]}]}
  Move: {patience: 3, data: [{sentences: ["move left [{1..50:n} centimeters]"]}]}
  Pressure: {confirm: true, data: [{sentences: ["pressure {0..200:bar}"]}]}
  Call: {data: [{sentences: ["call {person}", "send it to {person}"]}]}
  Put: {data: [{sentences: ["(put|pull) that there"]}]}
lists:
  part: {values: [pump, valve]}
  person: {values: [John Reed, John Reid, Eric, Derek]}
  reading: {range: {from: 0, to: 200, fractions: tenths}}
  serial: {code: "[0-9]{4,6}"}
responses:
  errors: {out_of_range: "The {{ slot }} must be {{ range }}."}
  intents:
    Serial: {default: "Serial {{ slots.serial }}."}
"""


def client(**config):
    return VirtualClient(replayer(PLANT), **config)


def spoken(*parts):
    return replay(recording(0.4, *parts), PLANT)


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        (["Rotate it minus ninety degrees."], []),
        (["Don't open the valve."], []),
        (["Unlock the arm."], []),
        (["Do not", 0.7, "open the valve."], []),
        (["The reading is twelve,", 0.4, "point five bar."], [("Reading", {"reading": 12.5})]),
        (["The reading is one hundred,", 0.7, "and five bar."], [("Reading", {"reading": 105})]),
        (["Serial number four one seven three,", 0.6, "two six."], [("Serial", {"serial": "417326"})]),
        (["Move left,", 0.9, "ten centimeters."], [("Move", {"n": 10})]),
        (["No no stop."], [("Stop", {})]),
        (["Don't stop."], []),
        (["Stop following me."], [("Follow", {})]),
        (["Rotate it twenty I mean thirty degrees."], [("Rotate", {"degrees": 30})]),
    ],
)
def test_what_was_said_fires_and_nothing_else(parts, expected):
    assert commands(spoken(*parts)) == expected


def test_a_negation_carries_over_a_long_pause_and_only_to_the_next_command():
    events = replay(
        recording(0.4, "Do not.", 1.6, "Open the valve.", 1.5, "Open the valve."), PLANT.replace("patience: 3, ", "")
    )
    assert (rejections(events)[-1].reason, commands(events)) == ("negated", [("Open", {})])


def test_a_value_out_of_range_is_explained():
    for events in (spoken("Rotate it five hundred degrees."), client().type("rotate it 500 degrees")):
        rejected = only(Rejected, events)
        assert (rejected.reason, rejected.slot, rejected.detail) == (
            "no_match",
            "degrees",
            "degrees must be from 1 to 360",
        )
        assert only(ReplyStart, events).text == "The degrees must be from 1 to 360."


def test_each_command_of_a_chain_has_its_own_number_times_and_target():
    audio = recording(0.4, "Select that and rotate it ninety degrees.", 1.0)
    events = client().hear(audio, lambda at_s: Aim("a" if at_s < 2 else "b"))
    first, second = of(Command, events)
    assert [(each.intent, each.utterance) for each in (first, second)] == [("Select", 1), ("Rotate", 2)]
    assert first.text == "Select that"
    assert (first.target, second.target) == ("a", "a")  # "it" is what the first one acted on
    assert first.start_us < first.end_us <= second.start_us < second.end_us
    assert [(each.utterance, each.active) for each in of(Speech, events)] == [
        (1, True),
        (1, False),
        (2, True),
        (2, False),
    ]


def test_an_urgent_word_fires_once_while_the_wearer_is_still_talking():
    audio = recording(0.4, "Oh no stop it is going to hit the wall over there and we will have to pay for all of it.")
    command = only(Command, replay(audio, PLANT))
    assert (command.intent, command.frame / 60 < len(audio) / SAMPLE_RATE - 1.5) == ("Stop", True)


@pytest.mark.parametrize(("answer", "fires"), [("yep", True), ("okay", True), ("correct", True), ("nope", False)])
def test_answers_as_people_give_them(answer, fires):
    (wearer := client()).type("pressure 105")
    events = wearer.type(answer)
    assert (bool(commands(events)), len(of(QuestionEnd, events))) == (fires, 1)


@pytest.mark.parametrize(
    ("text", "fired"),
    [("okay, stop", ["Stop"]), ("okay open the valve", []), ("yes and open the valve", ["Pressure", "Open"])],
)
def test_an_okay_before_another_command_confirms_nothing(text, fired):
    (wearer := client()).type("pressure 105")
    assert [intent for intent, _ in commands(wearer.type(text))] == fired


@pytest.mark.parametrize(("refusal", "recorded"), [("no, pressure 115", [115]), ("no, the other one", [])])
def test_a_refusal_ends_the_question_whatever_follows(refusal, recorded):
    (wearer := client()).type("pressure 105")
    assert "Cancelled." not in [each.text for each in of(ReplyStart, wearer.type(refusal))]
    assert [slots["bar"] for _, slots in commands(wearer.type("yes"))] == recorded


@pytest.mark.parametrize(("answer", "fired", "refused"), [("yes", ["Pressure", "Open"], 0), ("no", [], 1)])
def test_the_rest_of_a_chain_waits_for_its_question(answer, fired, refused):
    wearer = client()
    assert commands(wearer.type("pressure 105 and open the valve")) == []
    events = wearer.type(answer)
    assert ([intent for intent, _ in commands(events)], len(rejections(events))) == (fired, refused)


def test_commands_that_sound_the_same_are_asked_about_or_else_refused():
    audio = recording(0.4, "Call John Reed.", 1.5)
    events = client().hear(audio)
    assert {each.slots["person"] for each in only(Question, events).choices} == {"John Reed", "John Reid"}
    (silent := client()).apply(Listen(did_you_mean=False))
    assert commands(events) == commands(silent.hear(audio)) == []


def test_did_you_mean_keeps_what_it_referred_to():
    (wearer := client()).look("a")
    wearer.type("select that")
    with scripted_scores(("Send it to Eric.", 0.45), ("Send it to Derek.", 0.4)):
        wearer.hear(recording(0.4, "Send it to Eric.", 1.5), lambda _: Aim("b"))
    command = only(Command, wearer.type("the first one"))
    assert (command.target, [each.source for each in command.pointers]) == ("a", ["memory"])


def test_a_code_is_read_back_character_by_character():
    wearer = client(reply_rate=22_050)
    wearer.apply(Text("serial number 38826"))
    wearer.driver.run_job(wearer.session.awaited_job)
    (clause,) = [each.clause for each in wearer.driver.pending_jobs.values() if isinstance(each, Speak)]
    assert "three eight eight two six" in clause
