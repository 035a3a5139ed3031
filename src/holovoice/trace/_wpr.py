"""Start and stop Windows Performance Recorder."""

import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from holovoice._errors import HoloVoiceError

PROFILE = Path(__file__).with_name("holovoice.wprp")
_INSTANCE = ("-instancename", "HoloVoice")  # so that another tool's recording is left alone


def find_wpr() -> str:
    if not (wpr := shutil.which("wpr")):
        raise HoloVoiceError("--etw needs Windows Performance Recorder (wpr), which is part of Windows 10 and later")
    return wpr


@contextmanager
def recording_etw(wpr: str, output: Path) -> Iterator[None]:
    """The recording is saved however the block ends, since one left running fills the disk."""
    hint = f"run as administrator, and end an earlier recording with `wpr -cancel {' '.join(_INSTANCE)}`"
    _run([wpr, "-start", f"{PROFILE}!HoloVoice", "-filemode"], hint)
    try:
        yield
    finally:
        _run([wpr, "-stop", str(output.resolve())], f"end it with `wpr -cancel {' '.join(_INSTANCE)}`")


def _run(command: list[str], hint: str) -> None:
    done = subprocess.run([*command, *_INSTANCE], capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise HoloVoiceError(
            f"wpr {command[1]} failed; {hint}. It said: {' '.join((done.stdout + done.stderr).split())}"
        )
