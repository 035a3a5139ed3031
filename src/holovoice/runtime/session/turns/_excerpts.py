"""Cut an utterance's audio out of the ring, with all that the beamformer needs to know about it."""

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

CONTEXT = samples_in(800)  # before an utterance, from which its noise is learnt


@dataclass(frozen=True)
class ExcerptReader:
    ring: RingBuffer
    mics: MicPositions = ()
    mouth: Spectra | None = None

    def of(self, utterance: Utterance, stop: int) -> Floats | BeamformerInput:
        channels = healthy_channels(utterance.hops[-1].faults)
        if len(channels) == 1:
            return self.ring.read(utterance.start, stop)[:, channels[0]].copy()
        first = min(utterance.start, max(utterance.start - CONTEXT, utterance.earlier[0].end - HOP))
        voices = [range(utterance.onset - VAD_LAG - first, utterance.last_speech - first)]
        for is_voice, run in groupby(utterance.earlier, lambda hop: hop.speech >= SPEECH_THRESHOLD and hop.is_wearer):
            if is_voice and (hops := list(run)):
                voices.append(range(hops[0].end - VAD_LAG - first, hops[-1].end - first))
        return BeamformerInput(
            samples=self.ring.read(first, stop)[:, channels],
            start=utterance.start - first,
            voices=voices,
            reference=channels.index(utterance.channel) if utterance.channel in channels else 0,
            mics=tuple(self.mics[channel] for channel in channels) if self.mics else (),
            mouth=None if self.mouth is None else _finer(self.mouth[:, channels]),
        )


def _finer(gains: Spectra) -> Spectra:
    nearest: Spectra = gains[np.arange(BEAMFORMER_STEP + 1) * (len(gains) - 1) // BEAMFORMER_STEP]
    return nearest
