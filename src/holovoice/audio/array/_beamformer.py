"""Fuse an utterance's channels into one, by a filter that is fitted to that utterance and the noise around it.

For each frequency the filter is the one that most raises the voice over the noise, scaled so that the voice comes
out as the reference channel had it. That needs no positions. Where they are known, they steer it.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from holovoice._arrays import SAMPLE_RATE, Floats
from holovoice.audio.array._geometry import MicPositions, TalkerLocation, can_locate, locate, steering
from holovoice.audio.dsp._stft import TINY, Spectra, analyse, power, synthesise
from holovoice.sync.scheduler._job import SlicedJob

FRAME = 1024
BEAMFORMER_STEP = FRAME // 2

_LEAST_QUIET = 4  # frames
_FIRST_LOADING, _LOADING = 1e-3, 1e-4  # of the noise's power: how much is assumed to differ between microphones
_CLEANEST = 1e-5  # of the voice's power. With less noise than this, the filter only gathers the voice
_VOICED = 3.0  # times the noise's power, at which a point is as likely the voice's as not
_STEERING = 0.05  # of the voice's power, which is assumed to have come straight from the talker
_LOWEST_TO_LOCATE = 300 * FRAME // SAMPLE_RATE


@dataclass(frozen=True)
class BeamformerInput:
    samples: Floats  # (samples, channels), beginning earlier than the utterance so as to learn the noise
    start: int  # of the utterance
    voices: list[range]  # where the talker may be heard
    reference: int  # the clearest channel
    mics: MicPositions = ()
    mouth: Spectra | None = None  # as (bins, channels), from a profile


class BeamformerOutput(NamedTuple):
    audio: Floats
    place: TalkerLocation | None


def beamform(take: BeamformerInput) -> SlicedJob[BeamformerOutput]:
    spectra = analyse(take.samples / (np.abs(take.samples).max() + np.float32(1e-9)), FRAME)
    adjoint, powers = np.ascontiguousarray(_adjoint(spectra)), power(spectra).mean(axis=1) + TINY
    first = take.start // BEAMFORMER_STEP
    quiet = _quiet_frames(take.voices, powers.sum(axis=0))
    voice = spectra[..., first:] @ adjoint[:, first:] / (spectra.shape[2] - first)
    noise = _loaded(spectra[..., quiet] @ adjoint[:, quiet] / int(quiet.sum()), _FIRST_LOADING, voice)
    weights = np.zeros((*spectra.shape[:2], 1), np.complex64)
    weights[:, take.reference] = 1
    weights = _filter(voice, noise, weights, take.reference)
    yield None

    # That shows which points belong to the voice. All the others tell of the noise, and these of the direction.
    output = power((_adjoint(weights) @ spectra)[:, 0])
    clarity = output / ((_adjoint(weights) @ noise @ weights).real[:, 0] + TINY)
    clarity[1:-1] = (clarity[:-2] + clarity[1:-1] + clarity[2:]) / 3
    clarity[:, :first] *= ~quiet[:first]
    shares = 1 / (1 + (clarity.clip(0, 1e6) / _VOICED) ** 2)
    noise = _loaded((spectra * (shares / shares.sum(axis=1, keepdims=True))[:, None]) @ adjoint, _LOADING, voice)
    place, direct = None, take.mouth
    if can_locate(take.mics):
        trust = np.minimum(output / powers, 1) ** 2 * (1 - shares) * _onsets(powers) / powers
        trust[:_LOWEST_TO_LOCATE] = 0
        place = locate((spectra[..., first:] * trust[:, None, first:]) @ adjoint[:, first:], take.mics)
        direct = steering(place, take.mics, len(spectra)) if direct is None else direct
    yield None
    if direct is not None:
        direct = (direct / (np.linalg.norm(direct, axis=1, keepdims=True) + TINY))[..., None]
        voice += _STEERING * _trace(voice) * (direct @ _adjoint(direct))
    weights = _filter(voice, noise, weights, take.reference)
    audio = synthesise((_adjoint(weights) @ spectra[..., first:])[:, 0])
    return BeamformerOutput(
        audio[take.start - first * BEAMFORMER_STEP : len(take.samples) - first * BEAMFORMER_STEP], place
    )


def _quiet_frames(voices: list[range], loudness: Floats) -> NDArray[np.bool_]:
    """Where the talker never paused, the faintest frames stand in."""
    centres, quiet = np.arange(len(loudness)) * BEAMFORMER_STEP, np.ones(len(loudness), bool)
    for voice in voices:
        quiet &= (centres < voice.start - BEAMFORMER_STEP) | (centres > voice.stop)
    if quiet.sum() < _LEAST_QUIET:
        quiet[loudness.argsort()[:_LEAST_QUIET]] = True
    return quiet


def _onsets(powers: Floats) -> Floats:
    """A rising sound has not yet been joined by its reflections."""
    onsets: Floats = np.maximum(0, 1 - 2 * np.roll(powers, 1, axis=1) / powers)
    return onsets


def _filter(voice: Spectra, noise: Spectra, weights: Spectra, reference: int) -> Spectra:
    """The principal generalised eigenvector, by power iteration from a guess."""
    ratio = np.linalg.solve(noise, voice).astype(np.complex64)
    ratio /= _trace(ratio) + TINY
    weights = weights + np.float32(1e-3)
    for _ in range(5):
        weights = ratio @ weights
        weights /= np.linalg.norm(weights, axis=1, keepdims=True) + TINY
    path = noise @ weights
    return weights * (path[:, reference, None] / (_adjoint(weights) @ path + TINY)).conj()


def _loaded(noise: Spectra, share: float, voice: Spectra) -> Spectra:
    channels = noise.shape[1]
    loading = (share * _trace(noise) + _CLEANEST * _trace(voice)) / channels + 1e-10
    loaded: Spectra = noise + loading * np.eye(channels, dtype=np.float32)
    return loaded


def _trace(matrices: Spectra) -> Floats:
    traces: Floats = np.einsum("fcc->f", matrices).real[:, None, None]
    return traces


def _adjoint(matrices: Spectra) -> Spectra:
    return matrices.conj().swapaxes(-1, -2)
