"""The positions of the microphones and of a talker. They are in metres: +X right, +Y up, -Z forward."""

import json
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec

from holovoice._errors import HoloVoiceError
from holovoice._textfile import read_text
from holovoice.audio.dsp._format import MAX_CHANNELS

MAX_COORDINATE_M = 2.0  # of a microphone: further from the origin, and the unit is probably wrong
MAX_FILE_BYTES = 64 * 1024

_Metres = Annotated[float, msgspec.Meta(ge=-MAX_COORDINATE_M, le=MAX_COORDINATE_M)]
MicPositions = tuple[tuple[_Metres, _Metres, _Metres], ...]


class TalkerLocation(NamedTuple):
    """Where a voice came from. Azimuth is 0 ahead and positive to the right, and elevation is positive upwards."""

    azimuth_deg: float
    elevation_deg: float
    distance: float


def read_mics(path: Path) -> MicPositions:
    form = "a JSON list with [x, y, z] in metres for each channel"
    try:
        mics: MicPositions = msgspec.convert(json.loads(read_text(path, MAX_FILE_BYTES)), MicPositions)
    except json.JSONDecodeError as error:
        raise HoloVoiceError(f"{path}:{error.lineno}: not valid JSON: {error.msg}; it must be {form}") from None
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise HoloVoiceError(f"{path}: it must be {form}: {error}") from None
    if not 1 <= len(mics) <= MAX_CHANNELS:
        raise HoloVoiceError(f"{path}: it has {len(mics)} microphones, and must have from 1 to {MAX_CHANNELS}")
    return mics
