"""The wearer's profile: the file that `calibrate` writes."""

import json
from pathlib import Path
from typing import Annotated, Self

import msgspec
import numpy as np

from holovoice._errors import HoloVoiceError
from holovoice._textfile import read_text
from holovoice.audio.dsp._format import MAX_CHANNELS
from holovoice.audio.dsp._stft import Spectra
from holovoice.audio.dsp._vad import VAD_WINDOW

PROFILE_VERSION = 1
PROFILE_BINS = VAD_WINDOW // 2 + 1
MAX_FILE_BYTES = 1024 * 1024

_Part = Annotated[float, msgspec.Meta(ge=-1, le=1)]  # real or imaginary
_ChannelGains = Annotated[
    tuple[tuple[_Part, _Part], ...], msgspec.Meta(min_length=PROFILE_BINS, max_length=PROFILE_BINS)
]


class Profile(msgspec.Struct, frozen=True):
    """How the wearer's mouth reaches each microphone: its relative transfer function (RTF), scaled to unit length."""

    holovoice_profile: Annotated[int, msgspec.Meta(ge=1, le=PROFILE_VERSION)]
    # For each channel and each frequency from 0 to 8 kHz, a complex gain.
    mouth: Annotated[tuple[_ChannelGains, ...], msgspec.Meta(min_length=2, max_length=MAX_CHANNELS)]

    @classmethod
    def from_gains(cls, gains: Spectra) -> Self:
        parts = np.stack([gains.real.T, gains.imag.T], axis=-1).astype(float).round(4)
        return msgspec.convert({"holovoice_profile": PROFILE_VERSION, "mouth": parts.tolist()}, cls)

    def gains(self) -> Spectra:
        """The RTF, as (bins, channels)."""
        gains: Spectra = (np.array(self.mouth) @ [1, 1j]).T.astype(np.complex64)
        return gains


def read_profile(path: Path) -> Profile:
    try:
        return msgspec.convert(json.loads(read_text(path, MAX_FILE_BYTES)), Profile)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise HoloVoiceError(f"{path}: not a profile from this release's `holovoice calibrate`: {error}") from None
