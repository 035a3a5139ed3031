"""Starts and stops Windows Performance Recorder (WPR), which saves ETW events to a file."""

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
    """Record while the block runs. It is saved however the block ends, since a recording left on fills the disk."""
    cancel = f"`wpr -cancel {' '.join(_INSTANCE)}`"
    hint = f"run as administrator, and end an earlier recording with {cancel}"
    _run([wpr, "-start", f"{PROFILE}!HoloVoice", "-filemode"], hint)
    try:
        yield
    finally:
        _run([wpr, "-stop", str(output.resolve())], f"end it with {cancel}")


def _run(command: list[str], hint: str) -> None:
    done = subprocess.run([*command, *_INSTANCE], capture_output=True, text=True, errors="replace")
    if done.returncode:
        said = " ".join((done.stdout + done.stderr).split())
        raise HoloVoiceError(f"wpr {command[1]} failed; {hint}. It said: {said}")
