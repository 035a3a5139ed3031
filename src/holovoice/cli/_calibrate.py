"""`holovoice calibrate`."""

import argparse
import asyncio
import logging
from contextlib import closing
from pathlib import Path

import msgspec

from holovoice._errors import HoloVoiceError
from holovoice.audio._calibration import Calibrator
from holovoice.audio.array._geometry import read_mics
from holovoice.audio.io._files import AudioFile
from holovoice.cli._shared import settings_from
from holovoice.runtime._settings import Settings
from holovoice.runtime.drivers._listen import check_source, open_source
from holovoice.runtime.recording._format import MICROPHONE
from holovoice.runtime.recording._reader import find_recordings

PHRASES = (
    "Show me the fuel pump, and shift it six inches to the left.",
    "Please check each switch before the next step.",
    "Zoom out, then save this view for the first shift.",
)
SPEECH_S, PATIENCE_S = 8, 60

log = logging.getLogger(__name__)


def calibrate(args: argparse.Namespace) -> None:
    settings, calibration, output = settings_from(args), Calibrator(), Path(args.output)
    if not output.parent.is_dir():
        raise HoloVoiceError(f"cannot write {output}: there is no folder {output.parent}")
    for path in args.audio:
        for file in [tape / MICROPHONE for tape in find_recordings(path)] if Path(path).is_dir() else [path]:
            with AudioFile(file) as audio:
                calibration.begin(str(file), audio.rate, audio.channels)
                for block in audio.blocks():
                    calibration.add(block)
    if not args.audio:
        check_source(settings)
        described = len(read_mics(Path(settings.mics).expanduser())) if settings.mics else None
        asyncio.run(_hear(settings, args.channels or described, calibration))
    profile = calibration.profile()
    try:
        output.write_bytes(msgspec.json.encode(profile))
    except OSError as error:
        raise HoloVoiceError(f"cannot write {output}: {error.strerror}") from error
    if len(profile.mouth) == 2:
        log.warning("With two microphones, a bystander who is straight ahead may pass for the wearer.")
    print(f"Learnt {len(profile.mouth)} channels from {calibration.speech_s:.0f} s of speech. Use --profile {output}")


async def _hear(settings: Settings, channels: int | None, calibration: Calibrator) -> None:
    with closing(await open_source(settings, channels)) as source:
        calibration.begin(source.name, source.rate, source.channels)
        print("Wear the headset, and read these aloud until it stops:", *PHRASES, sep="\n  ")
        heard = 0
        while calibration.speech_s < SPEECH_S and heard < PATIENCE_S * source.rate:
            samples = (await source.read()).samples
            heard += len(samples)
            for first in range(0, len(samples), source.rate):
                calibration.add(samples[first : first + source.rate])
