import numpy as np
import pytest

from holovoice.audio.dsp._resampler import Resampler


def tone(hertz, rate):
    return np.sin(2 * np.pi * hertz * np.arange(rate) / rate).astype(np.float32)[:, None]


@pytest.mark.parametrize("rate", [8_000, 11_025, 16_000, 22_050, 44_100, 47_999, 48_000, 96_000])
def test_a_tone_keeps_its_level_and_its_phase(rate):
    output = Resampler(rate, 16_000, 1).process(tone(3000, rate))
    assert 16_000 - len(output) <= 32
    np.testing.assert_allclose(output[100:], tone(3000, 16_000)[100 : len(output)], atol=3e-3)


def test_a_tone_above_the_new_nyquist_frequency_does_not_alias():
    assert np.abs(Resampler(48_000, 16_000, 1).process(tone(9000, 48_000))[100:]).max() < 1e-3
