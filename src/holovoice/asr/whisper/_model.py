"""Run Whisper on a short window, with the cached padding standing in for the rest of its 30 seconds."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import msgspec
import numpy as np

from holovoice._arrays import Floats, samples_in
from holovoice.models._onnx_runtime import CPU, ON_CPU, ComputeDevice, OnnxModel
from holovoice.models.whisper import _layout as layout
from holovoice.models.whisper._layout import PADDING_STRIDE, padded_inputs, padding_bias, read_spec
from holovoice.models.whisper._mel import FULL_WINDOW, SAMPLES_PER_POSITION, log_mel
from holovoice.sync.scheduler._job import SlicedJob, run_job
from holovoice.trace._stages import Stage

TRAILING_SILENCE = samples_in(500)  # silence next to speech depends on that speech, so it cannot be cached
WINDOW_STEP = 25
MIN_WINDOW = 50  # the cache's first second holds the sound that it was computed after
BUCKETS = (75, 125, 200, 300, 500, 800, FULL_WINDOW)  # the only windows that a device is given

_PIECES = re.compile(r"'\w+| ?[^\W\d]+| ?\d+| ?[^\w\s]+")  # no token spans two of these


@dataclass(frozen=True)
class EncoderOutput:
    """An utterance as the encoder sees it, with the keys and values for the decoder's cross-attention."""

    features: Floats
    decoder_inputs: dict[str, Floats]


class WhisperModel:
    """Whisper's loaded ONNX graphs and token table, with the code that runs its encoder."""

    def __init__(
        self, folder: Path, threads: int = 1, encoder: ComputeDevice = ON_CPU, decoder: ComputeDevice = ON_CPU
    ) -> None:
        def network(name: str) -> OnnxModel:
            return OnnxModel(folder / name, threads, encoder, fixed_shapes=True)

        self.spec = read_spec(folder)
        self.tokens = msgspec.msgpack.decode((folder / layout.TOKENS_FILE).read_bytes(), type=list[bytes])
        self.token_numbers = {each: number for number, each in enumerate(self.tokens)}
        self._stem = network(layout.STEM_FILE)
        self._layers = [network(layout.encoder_layer_file(i)) for i in range(self.spec.encoder_layers)]
        self._memory = network(layout.MEMORY_FILE)
        self.decoder = OnnxModel(folder / layout.DECODER_FILE, threads, decoder)
        self._encoder_padding = np.load(folder / layout.ENCODER_PADDING_FILE)
        self._decoder_padding = np.load(folder / layout.DECODER_PADDING_FILE)
        self._token_embeddings = np.load(folder / layout.TOKEN_EMBEDDINGS_FILE, mmap_mode="r")
        self._place_embeddings = np.load(folder / layout.PLACE_EMBEDDINGS_FILE)

    @property
    def provider(self) -> str:
        return self._layers[0].provider

    @property
    def max_tokens(self) -> int:
        return len(self._place_embeddings) // 2

    def text(self, tokens: Sequence[int]) -> str:
        return b"".join(self.tokens[token] for token in tokens).decode(errors="replace").strip()

    def tokenize(self, text: str) -> tuple[int, ...]:
        """Byte-pair encoding. Whisper numbers its tokens in the order of their merging, so no other table is needed."""
        numbers = self.token_numbers
        tokens: list[int] = []
        for piece in _PIECES.findall(text):
            parts = [bytes([byte]) for byte in piece.encode(errors="replace")]
            while merges := [(numbers[a + b], i) for i, (a, b) in enumerate(pairwise(parts)) if a + b in numbers]:
                i = min(merges)[1]
                parts[i : i + 2] = [parts[i] + parts[i + 1]]
            tokens += [numbers[part] for part in parts]
        return tuple(tokens)

    def embed(self, tokens: Sequence[int], places: Sequence[int]) -> Floats:
        embedded: Floats = self._token_embeddings[list(tokens)] + self._place_embeddings[list(places)]
        return embedded

    def warm_buckets(self) -> None:
        """A device compiles each shape on first use, which no command should have to wait for."""
        for positions in BUCKETS[:4] if self.provider != CPU else ():
            run_job(self.encode_mel(np.zeros((self.spec.bands, 2 * positions), np.float32)))

    def encode(self, audio: Floats) -> SlicedJob[EncoderOutput]:
        yield Stage.LOG_MEL
        steps = math.ceil((len(audio) + TRAILING_SILENCE) / SAMPLES_PER_POSITION / WINDOW_STEP)
        positions = min(max(steps * WINDOW_STEP, MIN_WINDOW), FULL_WINDOW)
        if self.provider != CPU:
            positions = next(each for each in BUCKETS if each >= positions)
        return (yield from self.encode_mel(log_mel(audio, positions, self.spec.bands)))

    def encode_mel(self, mel: Floats) -> SlicedJob[EncoderOutput]:
        yield Stage.ENCODER
        (x,) = self._stem.run({"mel": mel})
        for i, layer in enumerate(self._layers):
            yield None
            x = layer.run(padded_inputs(x, self._encoder_padding, i))[0]
        yield None
        features, *heard = self._memory.run({"x": x})
        padding = self._decoder_padding[:, len(x) // PADDING_STRIDE :]
        inputs = {"bias": padding_bias(len(x), self._decoder_padding)}
        for i in range(self.spec.decoder_layers):
            keys, values = (np.concatenate([padding[j], heard[j]]) for j in (2 * i, 2 * i + 1))
            inputs[f"heard_keys{i}"] = np.ascontiguousarray(keys.transpose(1, 2, 0))
            inputs[f"heard_values{i}"] = np.ascontiguousarray(values.transpose(1, 0, 2))
        return EncoderOutput(features, inputs)
