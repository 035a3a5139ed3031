"""Read a Whisper checkpoint: a Hugging Face folder, or one of OpenAI's `.pt` files."""

import json
import pickle
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import SafetensorError, safe_open

from holovoice._arrays import Floats
from holovoice._errors import HoloVoiceError
from holovoice.models.whisper._layout import WhisperSpec

_MULTILINGUAL_TOKENS = 51865

# From Hugging Face's names to OpenAI's, in this order.
_RENAMED = (
    *(("layers", "blocks"), ("self_attn_layer_norm", "attn_ln"), ("encoder_attn_layer_norm", "cross_attn_ln")),
    *(("final_layer_norm", "mlp_ln"), ("self_attn", "attn"), ("encoder_attn", "cross_attn")),
    *(("q_proj", "query"), ("k_proj", "key"), ("v_proj", "value"), ("out_proj", "out")),
    *(("fc1", "mlp.0"), ("fc2", "mlp.2"), ("embed_positions.weight", "positional_embedding")),
    *(("embed_tokens", "token_embedding"), ("encoder.layer_norm", "encoder.ln_post"), ("layer_norm", "ln")),
)


class WhisperCheckpoint(NamedTuple):
    """A Whisper model as it was published: its dimensions, its tokens and its weights."""

    spec: WhisperSpec
    tokens: list[bytes]
    weight: Callable[[str], Floats]  # by Hugging Face's name


@contextmanager
def open_checkpoint(source: Path) -> Iterator[WhisperCheckpoint]:
    try:
        if source.is_file():
            yield _read_openai(source)
            return
        with safe_open(source / "model.safetensors", "numpy") as file:
            prefix = "model." if "model.encoder.conv1.weight" in set(file.keys()) else ""
            yield WhisperCheckpoint(
                *_read_description(source), lambda name: file.get_tensor(prefix + name).astype(np.float32)
            )
    except (LookupError, TypeError, ValueError, SafetensorError) as error:
        raise HoloVoiceError(f"{source} does not hold a usable Whisper checkpoint: {error!r}") from error


def openai_name(name: str) -> str:
    for theirs, openai in _RENAMED:
        name = name.replace(theirs, openai)
    return name


def _read_openai(path: Path) -> WhisperCheckpoint:
    try:
        import torch
        from whisper.tokenizer import get_encoding
    except ImportError as error:
        raise HoloVoiceError('a .pt model needs the extra: pip install ".[openai-whisper]" in the clone') from error
    try:
        stored = torch.load(path, "cpu", weights_only=True)  # anything else could run code from the file
    except (pickle.UnpicklingError, RuntimeError, EOFError, IndexError) as error:
        raise ValueError("it is damaged, or holds more than `dims` and `model_state_dict`") from error
    sizes = stored["dims"]
    tensors = stored["model_state_dict"]
    is_multilingual = sizes["n_vocab"] >= _MULTILINGUAL_TOKENS
    encoding = get_encoding("multilingual" if is_multilingual else "gpt2", sizes["n_vocab"] - 51765 - is_multilingual)
    special = {name: encoding.encode_single_token(name) for name in encoding.special_tokens_set}
    shape = (sizes[f"n_{name}"] for name in ("mels", "audio_state", "audio_head", "audio_layer", "text_layer"))
    spec = _spec(*shape, special=special, is_multilingual=is_multilingual)

    def weight(name: str) -> Floats:
        values: Floats = tensors[openai_name(name)].detach().float().numpy()
        return values

    return WhisperCheckpoint(
        spec, [encoding.decode_single_token_bytes(token) for token in range(spec.end_token)], weight
    )


def _read_description(source: Path) -> tuple[WhisperSpec, list[bytes]]:
    config = json.loads((source / "config.json").read_bytes())
    tokenizer = json.loads((source / "tokenizer.json").read_bytes())
    special = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    names = ("num_mel_bins", "d_model", "encoder_attention_heads", "encoder_layers", "decoder_layers")
    is_multilingual = config["vocab_size"] >= _MULTILINGUAL_TOKENS
    spec = _spec(*(config[name] for name in names), special=special, is_multilingual=is_multilingual)
    return spec, _token_bytes(tokenizer["model"]["vocab"], spec.end_token)


def _spec(*shape: int, special: Mapping[str, int], is_multilingual: bool) -> WhisperSpec:
    start, end, untimed = (special[f"<|{name}|>"] for name in ("startoftranscript", "endoftext", "notimestamps"))
    prompts = {"en": [start, untimed]}  # English-only checkpoints take no language or task
    if is_multilingual:
        prompts = {
            name[2:-2]: [start, token, special["<|transcribe|>"], untimed]
            for name, token in special.items()
            if re.fullmatch(r"<\|[a-z]{2,3}\|>", name)
        }
    bands, width, heads, encoder_layers, decoder_layers = shape
    no_speech = untimed - 1  # checkpoints disagree on its name
    return WhisperSpec(bands, width, heads, encoder_layers, decoder_layers, end, no_speech, prompts)


def _token_bytes(vocabulary: dict[str, int], count: int) -> list[bytes]:
    """Undo byte-level BPE's spelling, in which unprintable bytes take the code points from 256 up."""
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    hidden = [byte for byte in range(256) if byte not in printable]
    byte_of = {chr(byte): byte for byte in printable} | {chr(256 + i): byte for i, byte in enumerate(hidden)}
    spelling = {token: text for text, token in vocabulary.items()}
    return [bytes(byte_of[char] for char in spelling[token]) for token in range(count)]
