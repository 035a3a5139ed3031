"""The first stage of a session: from chunks of audio, as they arrive, to an unbroken series of hops."""

from typing import NamedTuple

import numpy as np

from holovoice._arrays import samples_in
from holovoice.audio._front_end import FrontEnd, Hop
from holovoice.audio.dsp._gap_detector import GapDetector
from holovoice.audio.io._source import AudioChunk
from holovoice.runtime._audio_setup import AudioSetup
from holovoice.runtime.messages._inputs import PlaybackCut, ReplyPlayed
from holovoice.runtime.messages._observer import SessionObserver
from holovoice.runtime.session.turns._excerpts import NOISE_CONTEXT, ExcerptReader
from holovoice.runtime.session.turns._timing import LONGEST_UTTERANCE

# A driver feeds at most a second at once, and not while the session `is_behind`, so the ring never loses speech.
MAX_BACKLOG = samples_in(1000)
RING_SAMPLES = LONGEST_UTTERANCE + NOISE_CONTEXT + MAX_BACKLOG + samples_in(2400)
LONGEST_FILL_S = 1.0  # of silence, in place of audio that never came
HARMLESS_LOSS_S = 0.04  # shorter than a speech sound


class AudioLoss(NamedTuple):
    """A stretch of the ring buffer that holds silence because its audio never arrived."""

    samples: range


class AudioInput:
    """Passes a session's audio through the front end, after filling its gaps and cutting off its repeats."""

    def __init__(self, setup: AudioSetup, rate: int, channels: int, observer: SessionObserver) -> None:
        setup.check(channels)
        mouth = setup.profile.gains() if setup.profile else None
        self._rate = rate
        self._channels = channels
        self._observer = observer
        self._front_end = FrontEnd(rate, channels, RING_SAMPLES, mouth)
        self._gap_detector = GapDetector(rate)
        self.excerpts = ExcerptReader(self._front_end.ring, setup.mics, mouth)
        self.lost_samples = 0

    def add(self, chunk: AudioChunk) -> list[Hop | AudioLoss]:
        samples = chunk.samples
        time_us = chunk.time_us
        filled: list[Hop | AudioLoss] = []
        shift = self._gap_detector.place(chunk.index, time_us, len(samples))
        if shift > 0:
            filled = self._fill_gap(shift, time_us)
        elif shift < 0:
            samples = samples[-shift:]
            time_us -= round(shift * 1e6 / self._rate)
        self._front_end.write(samples, time_us)
        self._observer.on_audio_written()
        hops = self._front_end.analyse()
        self._observer.on_audio_analysed()
        return [*filled, *hops]

    def add_playback(self, playback: ReplyPlayed | PlaybackCut) -> None:
        if isinstance(playback, ReplyPlayed):
            self._front_end.play(playback.samples, is_first=playback.is_first)
        else:
            self._front_end.cut()

    def flush(self) -> None:
        """Move audio that waits for a batch into the ring buffer, so that the ring's end is the present."""
        self._front_end.flush()

    def drain(self) -> list[Hop]:
        """The hops of all the audio so far, including what the front end would have held back."""
        self._front_end.drain()
        return self._front_end.analyse()

    def _fill_gap(self, missing: int, next_time_us: int) -> list[Hop | AudioLoss]:
        self.lost_samples += missing
        self._front_end.flush()
        ring = self._front_end.ring
        start = ring.written
        count = min(missing, int(LONGEST_FILL_S * self._rate))
        silence = np.zeros((count, self._channels), np.float32)
        hops = self._front_end.feed(silence, next_time_us - round(count * 1e6 / self._rate))
        losses = [AudioLoss(range(start, ring.written))] if missing > HARMLESS_LOSS_S * self._rate else []
        return [*losses, *hops]
