"""Free text from a recording of any length."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from holovoice._arrays import SAMPLE_RATE, Floats
from holovoice.asr._recognizer import Recognizer
from holovoice.audio._front_end import FrontEnd
from holovoice.audio.array._geometry import MicPositions
from holovoice.audio.dsp._vad import SPEECH_THRESHOLD
from holovoice.audio.io._files import AudioFile
from holovoice.commands.language._lexicon import UNSPACED_LANGUAGES
from holovoice.runtime._audio_setup import AudioSetup
from holovoice.runtime.inference._job_runner import transcribe_excerpt
from holovoice.runtime.inference._requests import Transcribe
from holovoice.runtime.session.dictation._segmenter import LONGEST_SEGMENT, SpeechSegmenter
from holovoice.runtime.session.turns._excerpts import ExcerptReader
from holovoice.sync.scheduler._job import run_job


@dataclass(frozen=True)
class TranscribedSegment:
    """The text of one stretch of a recording, and its times in seconds."""

    start_s: float
    end_s: float
    text: str


def join(segments: Iterable[TranscribedSegment], language: str) -> str:
    return ("" if language in UNSPACED_LANGUAGES else " ").join(segment.text for segment in segments)


def transcribe(
    recognizer: Recognizer, path: str | os.PathLike[str], language: str, mics: MicPositions = ()
) -> Iterator[TranscribedSegment]:
    with AudioFile(path) as file:
        AudioSetup(mics).check(file.channels, f"{path}: ")
        front_end = FrontEnd(file.rate, file.channels, LONGEST_SEGMENT + 4 * SAMPLE_RATE)
        silence: Floats = np.zeros((file.rate, file.channels), np.float32)
        segmenter = SpeechSegmenter()
        excerpts = ExcerptReader(front_end.ring, mics)
        length = 0
        for block in chain(file.blocks(), [silence] * 2):
            if block is not silence:
                length += len(block)
            for hop in front_end.feed(block, 0):
                segment = segmenter.add(hop, is_speech=hop.speech >= SPEECH_THRESHOLD)
                if not segment:
                    continue
                request = Transcribe(excerpts.read(segment.speech, segment.stop), language)
                if text := run_job(transcribe_excerpt(recognizer, request)):
                    end_s = min(segment.stop / SAMPLE_RATE, length / file.rate)
                    yield TranscribedSegment(segment.speech.start / SAMPLE_RATE, end_s, text)
