"""The job that synthesises one clause with any voice."""

from collections.abc import Generator

import numpy as np

from holovoice._arrays import to_pcm
from holovoice._errors import HoloVoiceError
from holovoice.sync.scheduler._job import Pause
from holovoice.trace._stages import Stage
from holovoice.tts._voice import Voice

AUDIBLE_AMPLITUDE = 0.01  # -40 dBFS, just above the hiss with which a Piper voice begins
LEAD_IN_S = 0.005  # kept before the first audible sample
PAUSE_AFTER_S = 0.12  # the least silence that ends a clause


def speak_clause(voice: Voice, text: str) -> Generator[bytes | Pause | Stage, None, None]:
    """Yield 16-bit chunks that begin with sound."""
    yield Stage.SYNTHESIS
    has_begun = False
    quiet = 0
    for step in voice.speak(text):
        if isinstance(step, Pause):
            yield step
            continue
        audible = np.flatnonzero(np.abs(step) > AUDIBLE_AMPLITUDE)
        quiet = len(step) - 1 - audible[-1] if len(audible) else quiet + len(step)
        if not has_begun and len(audible):
            has_begun = True
            step = step[max(0, audible[0] - int(LEAD_IN_S * voice.rate)) :]
        yield to_pcm(step) if has_begun else Stage.VOCODER
    if not has_begun:
        raise HoloVoiceError(f"the voice made no sound for {text!r}")
    if (missing := int(PAUSE_AFTER_S * voice.rate) - quiet) > 0:
        yield bytes(2 * missing)
