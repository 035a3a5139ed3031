import numpy as np
import pytest

from holovoice import HoloVoiceError
from holovoice.audio.io._devices import AudioDevice, choose_device, pan

DEVICES = [
    AudioDevice(number, name, system, 2, 48_000, number == 1)
    for number, (name, system) in enumerate(
        [("Headset (USB Audio)", "MME"), ("Array (Realtek Audio)", "MME"), ("Headset (USB Audio)", "Windows WASAPI")]
    )
]


@pytest.mark.parametrize(
    ("name", "number"),
    [(None, 1), ("2", 2), ("usb", 0), ("headset wasapi", 2), ("Headset (USB Audio), Windows WASAPI", 2)],
)
def test_a_device_is_found_by_part_of_its_name(name, number):
    assert choose_device(name, "input", DEVICES).number == number


@pytest.mark.parametrize(("name", "cause"), [("audio", "several"), ("7", "no input device fits '7'")])
def test_a_name_that_fits_none_or_several_lists_them(name, cause):
    with pytest.raises(HoloVoiceError, match=f"{cause}.*Headset.*Array"):
        choose_device(name, "input", DEVICES)


def test_a_position_pans():
    gains = [pan(position) for position in ((-2, 0, 0), (0, 1, -1), (0, 0, 0), (1, 0, -1))]
    np.testing.assert_allclose(gains, [[1, 0], [1, 1], [1, 1], [0.32, 1]], atol=0.01)
