"""One clause of speech from either kind of voice."""

import logging
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from holovoice._arrays import Floats, to_pcm
from holovoice._errors import HoloVoiceError
from holovoice.models._files import system_voice_name
from holovoice.models._onnx_runtime import ON_CPU, ComputeDevice
from holovoice.models.piper._catalog import DEFAULT_VOICE, piper_files
from holovoice.models.piper._layout import read_voice_config
from holovoice.sync.scheduler._job import Pause
from holovoice.trace._stages import Stage
from holovoice.tts._phonemes import phonemes
from holovoice.tts._piper import PiperVoice
from holovoice.tts._system import SystemVoice

AUDIBLE = 0.01  # -40 dBFS, just above the hiss with which a Piper voice begins
LEAD_IN_S = 0.005  # kept before the first audible sample
PAUSE_AFTER_S = 0.12  # the least silence that ends a clause

log = logging.getLogger(__name__)


class Voice(Protocol):
    rate: int

    def speak(self, text: str) -> Iterator[Floats | Pause]: ...


@dataclass(frozen=True)
class VoiceEngine:
    """A voice that is ready to open, in any process."""

    language: str
    piper_folder: Path | None = None
    system_name: str = ""

    def open(self, threads: int = 1, device: ComputeDevice = ON_CPU) -> Voice:
        if self.piper_folder:
            return PiperVoice(self.piper_folder, threads, device=device)
        return SystemVoice(self.system_name, self.language)


def prepare_voice(name: str | None, language: str) -> VoiceEngine:
    """A voice that was asked for must work. The default gives way to the system's."""
    system_name = system_voice_name(name)
    if system_name is not None or (name is None and language != "en"):
        return VoiceEngine(language, system_name=system_name or "")
    try:
        phonemes("", "en")  # before a download that would be of no use without it
        folder = piper_files(name or DEFAULT_VOICE).prepare()
        phonemes("", read_voice_config(folder).espeak.voice)
    except HoloVoiceError as error:
        if name:
            raise
        log.warning("Using the system's voice, because %s", error)
        return VoiceEngine(language)
    return VoiceEngine(language, folder)


def speak_clause(voice: Voice, text: str) -> Generator[bytes | Pause | Stage, None, None]:
    """Yield 16-bit chunks that begin with sound."""
    yield Stage.SYNTHESIS
    has_begun, quiet = False, 0
    for step in voice.speak(text):
        if isinstance(step, Pause):
            yield step
            continue
        audible = np.flatnonzero(np.abs(step) > AUDIBLE)
        quiet = len(step) - 1 - audible[-1] if len(audible) else quiet + len(step)
        if not has_begun and len(audible):
            has_begun, step = True, step[max(0, audible[0] - int(LEAD_IN_S * voice.rate)) :]
        yield to_pcm(step) if has_begun else Stage.VOCODER
    if not has_begun:
        raise HoloVoiceError(f"the voice made no sound for {text!r}")
    if (missing := int(PAUSE_AFTER_S * voice.rate) - quiet) > 0:
        yield bytes(2 * missing)
