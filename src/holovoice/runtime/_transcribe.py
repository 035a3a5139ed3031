"""Free text from a recording of any length, cut at its pauses into windows that Whisper can take."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from holovoice._arrays import RATE, Floats, samples_in
from holovoice.asr._recognizer import Recognizer
from holovoice.audio._beamformer import Take, fuse
from holovoice.audio._files import AudioFile
from holovoice.audio._front_end import HOP, FrontEnd, Hop
from holovoice.audio._geometry import Mics
from holovoice.audio._vad import SPEECH
from holovoice.runtime._excerpts import Excerpts
from holovoice.runtime._hearing import Hearing
from holovoice.runtime._utterance import PRE_ROLL, Utterance
from holovoice.sync._scheduler import finish

LONG_PAUSE = samples_in(1200)
LONGEST_WINDOW = samples_in(15_000)  # in a longer one, Whisper may skip a sentence that is like the one before
CLEAR_SPEECH = 0.7
_PAUSE_HOPS = samples_in(300) // HOP
_UNSPACED = ("zh", "ja", "th", "yue")


@dataclass(frozen=True)
class Segment:
    start_s: float
    end_s: float
    text: str


def join(segments: Iterable[Segment], language: str) -> str:
    return ("" if language in _UNSPACED else " ").join(segment.text for segment in segments)


def transcribe(
    recognizer: Recognizer, path: str | os.PathLike[str], language: str, mics: Mics = ()
) -> Iterator[Segment]:
    with AudioFile(path) as file:
        Hearing(mics).check(file.channels, f"{path}: ")
        front_end = FrontEnd(file.rate, file.channels, LONGEST_WINDOW + 4 * RATE)
        silence: Floats = np.zeros((file.rate, file.channels), np.float32)
        hops = (hop for block in chain(file.blocks(), [silence] * 2) for hop in front_end.feed(block, 0))
        for window, stop in _windows(hops):
            excerpt = Excerpts(front_end.ring, mics).of(window, stop)
            audio = np.trim_zeros(finish(fuse(excerpt)).audio if isinstance(excerpt, Take) else excerpt, "b")
            start = window.start
            if len(audio) and (text := finish(recognizer.transcribe(audio, language))):
                yield Segment(start / RATE, (start + len(audio)) / RATE, text)


def _windows(hops: Iterable[Hop]) -> Iterator[tuple[Utterance, int]]:
    held: list[Hop] = []  # from the first hop of speech
    done = last_speech = 0
    for hop in hops:
        if hop.speech >= SPEECH:
            last_speech = hop.end
        elif not held:
            continue
        held.append(hop)
        if hop.end - last_speech >= LONG_PAUSE:
            cut, stop = len(held), last_speech + PRE_ROLL
        elif len(held) * HOP >= LONGEST_WINDOW:
            cut = _best_pause(held)
            stop = held[cut - 1].end
        else:
            continue
        window, held = Utterance(held[0].end, held[:cut], done), held[cut:]
        if window.clearest >= CLEAR_SPEECH:
            yield window, stop
        done, last_speech = stop, max(last_speech, stop)


def _best_pause(hops: list[Hop]) -> int:
    """The middle of the quietest 300 ms in the later half."""
    loudness = np.log([hop.powers[hop.channel] + 1e-12 for hop in hops]) + 4 * np.array([hop.speech for hop in hops])
    half = len(hops) // 2
    return half + int(np.convolve(loudness[half:], np.ones(_PAUSE_HOPS), "valid").argmin()) + _PAUSE_HOPS // 2
