"""How the wearer's mouth reaches the microphones: the file that `calibrate` writes, and its use."""

import json
from pathlib import Path
from typing import Annotated, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from holovoice._arrays import SAMPLE_RATE, Floats
from holovoice._errors import HoloVoiceError
from holovoice._textfile import read_text
from holovoice.audio.dsp._format import MAX_CHANNELS
from holovoice.audio.dsp._stft import TINY, Spectra, power
from holovoice.audio.dsp._vad import VAD_WINDOW

FORMAT = 1
BINS = VAD_WINDOW // 2 + 1
MAX_FILE_BYTES = 1024 * 1024

_HERTZ = np.linspace(0, SAMPLE_RATE / 2, BINS)
# The share of a point's power that may come another way. Long waves are alike from anywhere, and short ones
# change when the headset slips.
_TOLERANCE = np.minimum(3e-5 * _HERTZ, 0.2) * (_HERTZ >= 300)
_STANDS_OUT = 10.0  # times a bin's floor
_RANGE = 1e-4  # of a window's strongest bin
_FLOOR_RISE = 1.03  # for each window
_FEW = 8  # points, which count against any share so that a handful cannot decide
_SHARES = {2: 0.5, 3: 0.3}  # with fewer channels, more points fit by chance
_SHARE = 0.2

_Part = Annotated[float, msgspec.Meta(ge=-1, le=1)]
_Channel = Annotated[tuple[tuple[_Part, _Part], ...], msgspec.Meta(min_length=BINS, max_length=BINS)]


class Profile(msgspec.Struct, frozen=True):
    holovoice_profile: Annotated[int, msgspec.Meta(ge=1, le=FORMAT)]
    # For each channel and each frequency from 0 to 8 kHz, a complex gain.
    mouth: Annotated[tuple[_Channel, ...], msgspec.Meta(min_length=2, max_length=MAX_CHANNELS)]

    @classmethod
    def of(cls, gains: Spectra) -> Self:
        parts = np.stack([gains.real.T, gains.imag.T], axis=-1).astype(float).round(4)
        return msgspec.convert({"holovoice_profile": FORMAT, "mouth": parts.tolist()}, cls)

    def gains(self) -> Spectra:
        """As (bins, channels)."""
        gains: Spectra = (np.array(self.mouth) @ [1, 1j]).T.astype(np.complex64)
        return gains


def read_profile(path: Path) -> Profile:
    try:
        return msgspec.convert(json.loads(read_text(path, MAX_FILE_BYTES)), Profile)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise HoloVoiceError(f"{path}: not a profile from this release's `holovoice calibrate`: {error}") from None


class Salience:
    """Which bins of each window stand out of the steady noise."""

    def __init__(self) -> None:
        self._smooth: Floats | None = None
        self._floor = np.full(BINS, np.inf)

    def bins(self, powers: Floats) -> NDArray[np.bool_]:
        self._smooth = powers if self._smooth is None else 0.7 * self._smooth + 0.3 * powers
        self._floor = np.minimum(np.maximum(self._floor, TINY) * _FLOOR_RISE, self._smooth)
        least = np.maximum(_STANDS_OUT * self._floor, _RANGE * powers.max())
        salient: NDArray[np.bool_] = (powers > least) & (_TOLERANCE > 0)
        return salient


class WearerDetector:
    def __init__(self, gains: Spectra) -> None:
        self._gains, self._salience = gains, Salience()
        self._shares = [0.0] * 3

    def hears(self, spectra: Spectra, channels: list[int]) -> bool:
        """Whether enough of the latest windows came by way of the mouth. With one channel left, nobody can tell."""
        spectra, gains = spectra[:, channels], self._gains[:, channels]
        powers = power(spectra).sum(axis=1)
        along = power((spectra * gains.conj()).sum(axis=1)) / (power(gains).sum(axis=1) + TINY)
        salient = self._salience.bins(powers)
        fitting = salient & (powers - along < _TOLERANCE * powers)
        self._shares = [*self._shares[1:], np.count_nonzero(fitting) / (np.count_nonzero(salient) + _FEW)]
        return len(channels) == 1 or sum(self._shares) / len(self._shares) > _SHARES.get(len(channels), _SHARE)
