"""Reads an utterance's audio from the ring buffer, for a recognition job."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from holovoice._arrays import Floats, samples_in
from holovoice.audio._front_end import HOP
from holovoice.audio.array._beamformer import BEAMFORMER_STEP, BeamformerInput
from holovoice.audio.array._channel_faults import healthy_channels
from holovoice.audio.array._geometry import MicPositions
from holovoice.audio.dsp._ring_buffer import RingBuffer
from holovoice.audio.dsp._stft import Spectra
from holovoice.audio.dsp._vad import SPEECH_THRESHOLD
from holovoice.runtime.session.turns._utterance import VAD_LAG, Utterance

NOISE_CONTEXT = samples_in(800)  # of audio before an utterance, from which the beamformer learns the noise


@dataclass(frozen=True)
class ExcerptReader:
    """Copies an utterance out of the ring buffer: one channel as it is, or several as input for the beamformer."""

    ring: RingBuffer
    mics: MicPositions = ()
    mouth: Spectra | None = None  # the gains of the wearer's profile

    def read(self, utterance: Utterance, stop: int, start: int | None = None) -> Floats | BeamformerInput:
        start = utterance.start if start is None else start
        channels = healthy_channels(utterance.hops[-1].faults)
        if len(channels) == 1:
            return self.ring.read(start, stop)[:, channels[0]].copy()
        first = min(utterance.start, max(utterance.start - NOISE_CONTEXT, utterance.earlier_hops[0].end - HOP))
        return BeamformerInput(
            samples=self.ring.read(first, stop)[:, channels],
            start=start - first,
            voices=[range(each.start - first, each.stop - first) for each in _voiced_spans(utterance)],
            reference=channels.index(utterance.channel) if utterance.channel in channels else 0,
            mics=tuple(self.mics[channel] for channel in channels) if self.mics else (),
            mouth=None if self.mouth is None else _at_beamformer_frequencies(self.mouth[:, channels]),
        )


def _voiced_spans(utterance: Utterance) -> list[range]:
    """Where the wearer spoke, in the utterance and just before it. The beamformer must not take these for noise."""
    spans = [range(utterance.onset - VAD_LAG, utterance.last_speech)]
    for is_voice, run in groupby(utterance.earlier_hops, lambda hop: hop.speech >= SPEECH_THRESHOLD and hop.is_wearer):
        if is_voice:
            hops = list(run)
            spans.append(range(hops[0].end - VAD_LAG, hops[-1].end))
    return spans


def _at_beamformer_frequencies(gains: Spectra) -> Spectra:
    nearest: Spectra = gains[np.arange(BEAMFORMER_STEP + 1) * (len(gains) - 1) // BEAMFORMER_STEP]
    return nearest
