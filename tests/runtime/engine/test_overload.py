"""The steps of overload: when each is taken, and what a session then gives up."""

import random
from itertools import pairwise

import pytest
from support import commands, recording
from talks import of, only, workshop_client

from holovoice.audio.io._source import AudioChunk
from holovoice.runtime.engine._load import LoadMonitor
from holovoice.runtime.inference._requests import Recognize, Transcribe
from holovoice.runtime.messages._events import Rejected, Transcript
from holovoice.runtime.messages._inputs import ServerConditions
from holovoice.runtime.messages._overload import OverloadStep, Shedding
from holovoice.runtime.messages._requests import Dictate
from holovoice.sync.worker._messages import SubmitJob


def steps_under(load, waiting, seconds, start_s=0):
    steps = []
    for tenth in range(10 * seconds):
        for job in range(100):
            load.discard(job)
        for job in range(waiting(load.step)):
            load.add(job, f"headset {job}", "normal")
        load.update(start_s + tenth / 10)
        steps.append(load.step)
    return steps


def changes(steps):
    return [after for before, after in pairwise([0, *steps]) if after != before]


def test_steps_are_taken_one_by_one_and_taken_back():
    assert changes(steps_under(load := LoadMonitor(), lambda _: 20, 2)) == [1, 2, 3, 4]
    assert changes([4, *steps_under(load, lambda _: 0, 40, 2)]) == [4, 3, 2, 1, 0]


def test_a_busy_room_and_one_headsets_flood_are_no_overload():
    rng, load = random.Random(0), LoadMonitor()
    assert not any(steps_under(load, lambda _: rng.choices(range(7), (40, 30, 15, 8, 4, 2, 1))[0], 600))
    for job in range(1000):
        load.add(1000 + job, "flooder", "normal")
    assert not any(steps_under(load, lambda _: 0, 60, 600))


def test_a_load_that_one_step_just_cures_does_not_flap():
    steps = steps_under(LoadMonitor(), lambda step: 0 if step else 5, 600)
    assert len(changes(steps[3000:])) <= 12


def test_the_lowest_class_is_refused_first_and_what_may_be_urgent_last():
    steps_under(load := LoadMonitor(), lambda _: 20, 2)

    def refused(waiting):
        steps_under(load, lambda _: waiting, 1, 2)
        sheddings = map(load.shedding, ("critical", "high", "normal", "low"))
        return [each.refuses + each.refuses_urgent for each in sheddings]

    assert list(map(refused, (1, 3, 7, 99))) == [[0, 0, 0, 0], [0, 0, 0, 1], [0, 0, 1, 2], [0, 0, 2, 2]]


def requests_under(step, audio, *, dictates=False):
    (wearer := workshop_client()).apply(ServerConditions(Shedding(step)))
    if dictates:
        wearer.apply(Dictate())
    apply, asked = wearer.session.apply, []

    def noting(*arguments):
        output = apply(*arguments)
        asked.extend(each.request for each in output.jobs if isinstance(each, SubmitJob))
        return output

    wearer.session.apply = noting
    return wearer.hear(audio), asked


def test_without_speculation_and_with_a_narrow_search_the_command_is_the_same():
    audio, tries = recording(0.3, "Next step.", 1.0, "Show me the engine.", 1.0), {}
    for step in (OverloadStep.NONE, OverloadStep.NO_SPECULATION, OverloadStep.NARROW_SEARCH):
        events, asked = requests_under(step, audio)
        assert commands(events) == [("Next", {}), ("Show", {"part": "engine"})]
        tries[step] = [each.options.is_narrow for each in of(Recognize, asked)]
    assert len(tries[OverloadStep.NONE]) > len(tries[OverloadStep.NO_SPECULATION])
    assert [set(each) for each in tries.values()] == [{False}, {False}, {True}]


def test_without_partials_dictation_still_gives_its_text():
    audio = recording(0.3, "The left bracket is cracked near the top.", 2.0)
    (_, usual), (events, spared) = (
        requests_under(step, audio, dictates=True) for step in (OverloadStep(1), OverloadStep.NO_PARTIALS)
    )
    assert len(of(Transcribe, usual)) > len(of(Transcribe, spared)) == 1
    assert only(Transcript, events).final


@pytest.mark.parametrize("refuses_urgent", [False, True])
def test_refused_speech_is_told_when_to_retry_and_costs_no_inference(refuses_urgent):
    (wearer := workshop_client()).apply(ServerConditions(Shedding(OverloadStep.REFUSING, True, refuses_urgent)))
    events = wearer.hear(recording(0.3, "Turn it by two hundred and fifty degrees.", 1.0, "Emergency stop.", 1.0))
    assert commands(events) == [("Halt", {})] * (not refuses_urgent)
    refusals = [(each.reason, each.text, each.retry_after_ms) for each in of(Rejected, events)]
    assert refusals == [("overloaded", "", 2000)] * (1 + refuses_urgent)


@pytest.mark.parametrize("while_recognising", [False, True])
def test_a_command_that_has_grown_old_is_reported_and_not_fired(while_recognising):
    wearer, audio = workshop_client(), recording(0.3, "Emergency stop.", 1.0)
    if while_recognising:
        wearer.apply(AudioChunk(audio[:-12_000, None], 0, 0))
        wearer.index = len(audio) - 12_000
        assert wearer.session.awaited_job
    wearer.apply(ServerConditions(stale_before_us=10**8))
    events = wearer.wait(1) if while_recognising else wearer.hear(audio)
    assert (commands(events), only(Rejected, events).reason) == ([], "too_late")
