import numpy as np
from support import speech

from holovoice.audio.dsp._declipper import declip


def test_clipped_speech_comes_closer_to_what_was_said():
    said = speech("Show the engine.")
    clipped = said.clip(-np.abs(said).max() / 4, np.abs(said).max() / 4)
    assert np.linalg.norm(declip(clipped) - said) < 0.8 * np.linalg.norm(clipped - said)


def test_other_audio_is_left_alone():
    for audio in (speech("Show the engine."), np.zeros(100, np.float32), np.zeros(0, np.float32)):
        assert declip(audio) is audio
