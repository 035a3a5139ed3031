"""Free text from a recording of any length."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from holovoice._arrays import RATE, Floats
from holovoice.asr._recognizer import Recognizer
from holovoice.audio._files import AudioFile
from holovoice.audio._front_end import FrontEnd
from holovoice.audio._geometry import Mics
from holovoice.audio._vad import SPEECH
from holovoice.commands._lexicon import UNSPACED
from holovoice.runtime._excerpts import Excerpts
from holovoice.runtime._hearing import Hearing
from holovoice.runtime._job_requests import Transcribe
from holovoice.runtime._jobs import transcribe_excerpt
from holovoice.runtime._windows import LONGEST_WINDOW, Windows
from holovoice.sync._scheduler import finish


@dataclass(frozen=True)
class Segment:
    start_s: float
    end_s: float
    text: str


def join(segments: Iterable[Segment], language: str) -> str:
    return ("" if language in UNSPACED else " ").join(segment.text for segment in segments)


def transcribe(
    recognizer: Recognizer, path: str | os.PathLike[str], language: str, mics: Mics = ()
) -> Iterator[Segment]:
    with AudioFile(path) as file:
        Hearing(mics).check(file.channels, f"{path}: ")
        front_end = FrontEnd(file.rate, file.channels, LONGEST_WINDOW + 4 * RATE)
        silence: Floats = np.zeros((file.rate, file.channels), np.float32)
        windows, excerpts, length = Windows(), Excerpts(front_end.ring, mics), 0
        for block in chain(file.blocks(), [silence] * 2):
            length += len(block) * (block is not silence)
            for hop in front_end.feed(block, 0):
                window = windows.add(hop, is_speech=hop.speech >= SPEECH)
                if window and (
                    text := finish(transcribe_excerpt(recognizer, Transcribe(excerpts.of(*window), language)))
                ):
                    yield Segment(window.speech.start / RATE, min(window.stop / RATE, length / file.rate), text)
