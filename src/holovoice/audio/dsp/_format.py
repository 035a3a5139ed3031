"""The sample rates and channel counts that HoloVoice accepts."""

from holovoice._errors import HoloVoiceError

MIN_RATE = 8_000
MAX_RATE = 96_000
MAX_CHANNELS = 16


def check_format(rate: int, channels: int) -> None:
    if not MIN_RATE <= rate <= MAX_RATE:
        raise HoloVoiceError(f"the sample rate is {rate} Hz, and must be from {MIN_RATE} to {MAX_RATE}")
    if not 1 <= channels <= MAX_CHANNELS:
        raise HoloVoiceError(f"there are {channels} channels, and must be from 1 to {MAX_CHANNELS}")
