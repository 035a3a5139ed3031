"""Turn a Hugging Face Whisper checkpoint into the folder that recognition loads."""

import json
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import msgspec
import numpy as np
from safetensors import SafetensorError, safe_open

from holovoice._arrays import Floats
from holovoice._errors import HoloVoiceError
from holovoice.models import _whisper_spec as layout
from holovoice.models._babble import babble
from holovoice.models._mel import FULL_WINDOW, log_mel
from holovoice.models._progress import track
from holovoice.models._runtime import Network
from holovoice.models._whisper_graphs import WhisperGraphs
from holovoice.models._whisper_spec import PADDING_STRIDE, WhisperSpec


def build_whisper(source: Path, target: Path, *, int8: bool = True) -> None:
    try:
        spec, tokens = _read_description(source)
        with safe_open(source / "model.safetensors", "numpy") as file:
            prefix = "model." if "model.encoder.conv1.weight" in set(file.keys()) else ""
            _write_graphs(spec, lambda name: file.get_tensor(prefix + name).astype(np.float32), target, int8)
    except (KeyError, TypeError, ValueError, SafetensorError) as error:
        raise HoloVoiceError(f"{source} does not hold a usable Whisper checkpoint: {error!r}") from error
    (target / layout.SPEC_FILE).write_bytes(msgspec.json.encode(spec))
    (target / layout.TOKENS_FILE).write_bytes(msgspec.msgpack.encode(tokens))


def _write_graphs(spec: WhisperSpec, weight: Callable[[str], Floats], target: Path, int8: bool) -> None:
    graphs = WhisperGraphs(spec, weight, int8=int8)
    steps: list[Callable[[], None]] = [
        partial(graphs.stem, target / layout.STEM_FILE),
        *(partial(graphs.encoder_layer, i, target / layout.encoder_layer_file(i)) for i in range(spec.encoder_layers)),
        partial(graphs.memory, target / layout.MEMORY_FILE),
        partial(graphs.decoder, target / layout.DECODER_FILE),
        partial(_cache_padding, spec, target, babble()),
    ]
    for step in track(steps, "Building Whisper's graphs"):
        step()
    # The published weights are float16 values, so this halves the table and loses nothing.
    np.save(target / layout.TOKEN_EMBEDDINGS_FILE, weight("decoder.embed_tokens.weight").astype(np.float16))
    np.save(target / layout.PLACE_EMBEDDINGS_FILE, weight("decoder.embed_positions.weight"))


def _cache_padding(spec: WhisperSpec, folder: Path, reference: Floats) -> None:
    """Encode a full window of a short sound and silence, and keep the keys and values of its positions."""
    nothing = np.zeros((0, spec.heads, spec.head_width), np.float32)
    unpadded = {"keys": nothing, "values": nothing, "bias": np.zeros(FULL_WINDOW, np.float32)}
    (x,) = Network(folder / layout.STEM_FILE).run({"mel": log_mel(reference, FULL_WINDOW, spec.bands)})
    encoder = []
    for i in range(spec.encoder_layers):
        x, *keys_and_values = Network(folder / layout.encoder_layer_file(i)).run({"x": x, **unpadded})
        encoder += keys_and_values
    _, *decoder = Network(folder / layout.MEMORY_FILE).run({"x": x})
    for name, arrays in ((layout.ENCODER_PADDING_FILE, encoder), (layout.DECODER_PADDING_FILE, decoder)):
        np.save(folder / name, np.stack(arrays)[:, PADDING_STRIDE // 2 :: PADDING_STRIDE])


def _read_description(source: Path) -> tuple[WhisperSpec, list[bytes]]:
    config = json.loads((source / "config.json").read_bytes())
    tokenizer = json.loads((source / "tokenizer.json").read_bytes())
    special = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    start, end, untimed = (special[f"<|{name}|>"] for name in ("startoftranscript", "endoftext", "notimestamps"))
    if config["vocab_size"] < 51865:  # English-only checkpoints take no language or task
        prompts = {"en": [start, untimed]}
    else:
        prompts = {
            name[2:-2]: [start, token, special["<|transcribe|>"], untimed]
            for name, token in special.items()
            if re.fullmatch(r"<\|[a-z]{2,3}\|>", name)
        }
    spec = WhisperSpec(
        bands=config["num_mel_bins"],
        width=config["d_model"],
        heads=config["encoder_attention_heads"],
        encoder_layers=config["encoder_layers"],
        decoder_layers=config["decoder_layers"],
        end_token=end,
        no_speech_token=untimed - 1,  # checkpoints disagree on its name
        prompts=prompts,
    )
    return spec, _token_bytes(tokenizer["model"]["vocab"], end)


def _token_bytes(vocabulary: dict[str, int], count: int) -> list[bytes]:
    """Undo byte-level BPE's spelling, in which unprintable bytes take the code points from 256 up."""
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    hidden = [byte for byte in range(256) if byte not in printable]
    byte_of = {chr(byte): byte for byte in printable} | {chr(256 + i): byte for i, byte in enumerate(hidden)}
    spelling = {token: text for text, token in vocabulary.items()}
    return [bytes(byte_of[char] for char in spelling[token]) for token in range(count)]
