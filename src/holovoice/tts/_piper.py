"""A Piper voice, spoken in chunks."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from holovoice._arrays import Floats
from holovoice.models._runtime import Network
from holovoice.models._voice_spec import FRONT_FILE, VOCODER_FILE, read_voice_config
from holovoice.tts._phonemes import phonemes

CHUNK_FRAMES = 24  # about a quarter of a second
CONTEXT_FRAMES = 12  # on each side of a chunk: the vocoder's reach, so that chunks join with no seam


class PiperVoice:
    def __init__(self, folder: Path, threads: int = 1, *, steady: bool = False) -> None:
        """A steady voice leaves out the random variation, and so says a text the same way every time."""
        self._config = read_voice_config(folder)
        self.rate = self._config.audio.sample_rate
        phonemes("", self._config.espeak.voice)  # fails now, rather than on the first reply
        self._front = Network(folder / FRONT_FILE, threads)
        self._vocoder = Network(folder / VOCODER_FILE, threads)
        scales, variation = self._config.inference, 0 if steady else 1
        self._scales = np.array(
            [scales.noise_scale * variation, scales.length_scale, scales.noise_w * variation], np.float32
        )

    def speak(self, text: str) -> Iterator[Floats]:
        """Yield once for each slice of work, with whatever samples it made."""
        table = self._config.phoneme_id_map
        sounds = [sound for sound in phonemes(text, self._config.espeak.voice) if sound in table]
        if not sounds:
            return
        ids = [each for sound in ("^", *sounds) for each in (*table[sound], *table["_"])] + table["$"]
        inputs: dict[str, NDArray[Any]] = {
            "input": np.array([ids], np.int64),
            "input_lengths": np.array([len(ids)], np.int64),
            "scales": self._scales,
            "sid": np.zeros(1, np.int64),
        }
        latent, *speaker = self._front.run({name: inputs[name] for name in self._front.inputs})
        yield np.zeros(0, np.float32)
        for start in range(0, latent.shape[2], CHUNK_FRAMES):
            first = max(0, start - CONTEXT_FRAMES)
            frames = latent[:, :, first : start + CHUNK_FRAMES + CONTEXT_FRAMES]
            samples = self._vocoder.run(dict(zip(self._vocoder.inputs, [frames, *speaker], strict=True)))[0].ravel()
            hop = len(samples) // frames.shape[2]
            yield samples[(start - first) * hop :][: CHUNK_FRAMES * hop]
