from itertools import pairwise

import numpy as np
import pytest
from support import recording, speech

from holovoice.audio._front_end import FrontEnd

RATES = [8_000, 11_025, 16_000, 22_050, 44_100, 47_999, 48_000, 96_000]


@pytest.mark.parametrize("rate", RATES)
def test_any_chunking_gives_the_same_samples_and_hops(rate):
    rng = np.random.default_rng(rate)
    audio = rng.normal(0, 0.1, (rate // 2, 3)).astype(np.float32)
    whole = FrontEnd(rate, 3, 16_000)
    chunked = FrontEnd(rate, 3, 16_000)
    cuts = sorted([0, 1, 1, 2, *rng.integers(0, len(audio), 200), len(audio)])
    assert [hop for a, b in pairwise(cuts) for hop in chunked.feed(audio[a:b], 0)] == whole.feed(audio, 0)
    assert chunked.ring.written == whole.ring.written > 7900
    np.testing.assert_array_equal(chunked.ring.read(0, whole.ring.written), whole.ring.read(0, whole.ring.written))


@pytest.mark.parametrize("rate", RATES)
def test_a_click_keeps_its_capture_time_through_resampling(rate):
    audio = np.zeros((rate, 1), np.float32)
    front_end = FrontEnd(rate, 1, 16_000)
    audio[rate // 2] = 1
    for first in range(0, rate, 441):
        front_end.feed(audio[first : first + 441], 7_000_000 + round(first * 1e6 / rate))
    peak = int(front_end.ring.read(0, front_end.ring.written).argmax())
    assert front_end.ring.time_us(peak) == pytest.approx(7_000_000 + rate // 2 * 1e6 / rate, abs=1e6 / 16_000)


@pytest.mark.parametrize("hum", [0, 0.05])
def test_steady_sound_bypasses_the_vad_and_a_quiet_word_is_still_detected(hum):
    audio = recording(4, speech("Stop.") / 30, 0.5)[:, None]
    audio += (hum * np.sin(2 * np.pi * 62.5 * np.arange(len(audio)) / 16_000))[:, None].astype(np.float32)
    front_end = FrontEnd(16_000, 1, len(audio))
    front_end.feed(audio[:60_000], 0)
    assert front_end._vad.is_bypassed
    assert max(hop.speech for hop in front_end.feed(audio[60_000:], 0)) > 0.5


def test_a_bang_before_a_bypass_does_not_hold_the_vads_gain_down():
    word = speech("Stop.") * 0.002 / np.abs(speech("Stop.")).max()
    audio = recording(0.5, np.random.default_rng(0).uniform(-1, 1, 1600), 20, word, 0.5)[:, None]
    front_end = FrontEnd(16_000, 1, len(audio))
    front_end.feed(audio[:320_000], 0)
    assert max(hop.speech for hop in front_end.feed(audio[320_000:], 0)) > 0.5
