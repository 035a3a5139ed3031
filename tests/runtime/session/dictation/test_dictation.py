import re

import numpy as np
from support import commands, recording
from talks import of, only, workshop_client

from holovoice._arrays import SAMPLE_RATE
from holovoice.runtime.inference._requests import Transcribe
from holovoice.runtime.messages._events import Command, DictationState, Rejected, Transcript
from holovoice.runtime.messages._listening import Listen
from holovoice.runtime.messages._requests import Dictate

FIRST, SECOND = "The left bracket is cracked near the top.", "We will order a new one tomorrow."


def plain(text):
    return re.sub(r"[^a-z ]", "", text.lower())


def story(events):
    told = (each for each in events if isinstance(each, Command) or (isinstance(each, Transcript) and each.final))
    return [each.intent if isinstance(each, Command) else plain(each.text) for each in told]


def test_commands_work_beside_dictation_and_each_utterance_gives_one_event_in_order():
    said = "Start dictation.", 1.0, FIRST, 0.7, "Next step.", 0.7, SECOND, 2.0, "Stop dictation.", 1.0
    events = (wearer := workshop_client()).hear(recording(0.3, *said))
    assert story(events) == ["Dictate", plain(FIRST), "Next", plain(SECOND)]
    assert ([each.active for each in of(DictationState, events)], of(Rejected, events)) == ([True, False], [])
    assert of(Rejected, wearer.hear(recording(FIRST, 1.5)))


def test_partial_text_comes_while_the_wearer_talks():
    (wearer := workshop_client()).apply(Dictate())
    audio, events = recording(0.3, FIRST), []
    for piece in np.array_split(audio, 12):
        events += wearer.hear(piece)
        for job in [job for job, request in wearer.driver.pending_jobs.items() if isinstance(request, Transcribe)]:
            wearer.driver.run_job(job)
    partials = of(Transcript, events)
    assert len(partials) >= 2
    assert (any(each.final for each in partials), plain(partials[-1].text)[:16]) == (False, "the left bracket")


def test_stopping_in_the_middle_of_talk_loses_no_words():
    (wearer := workshop_client()).apply(Dictate())
    wearer.hear(recording(0.3, FIRST, 0.1))
    wearer.apply(Dictate(active=False))
    events = wearer.settle() + wearer.wait(1)
    assert (story(events), of(Rejected, events)) == ([plain(FIRST)], [])


def test_talk_may_go_on_for_longer_than_a_window():
    (wearer := workshop_client()).apply(Dictate())
    lines = [FIRST, "Check the oil.", SECOND, "The pump is fine.", "Nobody has seen the key.", "It may rain later."]
    lines += ["The doors were left open all night.", "Call the office when you are done.", "Bring two more bolts."]
    audio = recording(0.3, *(part for line in lines for part in (line, 0.25)), 2.0)
    assert len(audio) > 18 * SAMPLE_RATE
    assert " ".join(story(wearer.hear(audio))) == plain(" ".join(lines))


def test_a_note_is_exclusive_and_ends_on_silence():
    events = workshop_client().hear(
        recording(0.3, "Take a memo.", 1.0, FIRST, 1.5, "Next step.", 2.5, "Next step.", 1.0)
    )
    assert story(events) == ["Memo", plain(f"{FIRST} next step"), "Next"]
    assert of(DictationState, events)[-1].reason == "silence"


def test_a_note_with_no_words_ends_and_mute_is_not_dictated():
    (wearer := workshop_client()).apply(Listen(muted=True))
    wearer.apply(Dictate(mode="note"))
    wearer.settle()
    events = wearer.hear(recording(FIRST, 7.0))
    assert (only(DictationState, events).reason, of(Transcript, events), commands(events)) == ("no_speech", [], [])


def test_stopping_dictation_does_not_swallow_a_command_that_is_under_way():
    (wearer := workshop_client()).apply(Dictate())
    first, rest = np.array_split(recording(0.3, "Emergency stop.", 0.3), 2)
    wearer.hear(first)
    wearer.apply(Dictate(active=False))
    assert commands(wearer.hear(rest) + wearer.wait(1)) == [("Halt", {})]


def test_an_urgent_command_that_stops_dictation_is_left_out_of_the_text():
    (wearer := workshop_client()).apply(Dictate())
    events = wearer.hear(recording(0.3, FIRST, 0.7, "Pens down.", 1.5))
    assert story(events) == ["Enough", plain(FIRST)]
    assert isinstance(of(DictationState | Transcript, events)[-1], DictationState)
