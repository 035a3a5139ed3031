"""`holovoice calibrate`: makes a wearer's profile from their speech, live or from files."""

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
from holovoice.cli.subcommands._common import settings_from_arguments
from holovoice.runtime._settings import Settings
from holovoice.runtime.drivers._listen import check_source, open_source
from holovoice.runtime.recording._format import MICROPHONE_FILE
from holovoice.runtime.recording._reader import find_recordings

PHRASES_TO_READ = (
    "Show me the fuel pump, and shift it six inches to the left.",
    "Please check each switch before the next step.",
    "Zoom out, then save this view for the first shift.",
)
ENOUGH_SPEECH_S = 8
MAX_LISTENING_S = 60

log = logging.getLogger(__name__)


def calibrate(args: argparse.Namespace) -> None:
    settings = settings_from_arguments(args)
    output = Path(args.output)
    if not output.parent.is_dir():
        raise HoloVoiceError(f"cannot write {output}: there is no folder {output.parent}")
    calibrator = Calibrator()
    if args.audio:
        for path in args.audio:
            _calibrate_from_path(path, calibrator)
    else:
        check_source(settings)
        mic_count = len(read_mics(Path(settings.mics).expanduser())) if settings.mics else None
        asyncio.run(_calibrate_live(settings, args.channels or mic_count, calibrator))
    profile = calibrator.profile()
    try:
        output.write_bytes(msgspec.json.encode(profile))
    except OSError as error:
        raise HoloVoiceError(f"cannot write {output}: {error.strerror}") from error
    if len(profile.mouth) == 2:
        log.warning("With two microphones, a bystander who is straight ahead may pass for the wearer.")
    print(f"Learnt {len(profile.mouth)} channels from {calibrator.speech_s:.0f} s of speech. Use --profile {output}")


def _calibrate_from_path(path: str, calibrator: Calibrator) -> None:
    """The path is an audio file, or a folder from --record."""
    files = [str(folder / MICROPHONE_FILE) for folder in find_recordings(path)] if Path(path).is_dir() else [path]
    for file in files:
        with AudioFile(file) as audio:
            calibrator.begin(file, audio.rate, audio.channels)
            for block in audio.blocks():
                calibrator.add(block)


async def _calibrate_live(settings: Settings, channels: int | None, calibrator: Calibrator) -> None:
    with closing(await open_source(settings, channels)) as source:
        calibrator.begin(source.name, source.rate, source.channels)
        print("Wear the headset, and read these aloud until it stops:", *PHRASES_TO_READ, sep="\n  ")
        samples_read = 0
        while calibrator.speech_s < ENOUGH_SPEECH_S and samples_read < MAX_LISTENING_S * source.rate:
            samples = (await source.read()).samples
            samples_read += len(samples)
            for first in range(0, len(samples), source.rate):
                calibrator.add(samples[first : first + source.rate])
