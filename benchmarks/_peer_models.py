"""Write a Hugging Face checkpoint in the forms that `openai-whisper` and whisper.cpp read."""

import json
import struct
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import load_file
from whisper.audio import mel_filters

from holovoice.models.whisper._checkpoints import open_checkpoint, openai_name

GGML_MAGIC = 0x67676D6C
GGML_FLOAT16 = 1


def convert(source: Path, pt: Path, ggml: Path) -> None:
    config = json.loads((source / "config.json").read_bytes())
    sizes = {"n_vocab": config["vocab_size"]}  # in the order of whisper.cpp's header
    for ours, half, places in (("audio", "encoder", "source"), ("text", "decoder", "target")):
        theirs = (f"max_{places}_positions", "d_model", f"{half}_attention_heads", f"{half}_layers")
        sizes |= {f"n_{ours}_{a}": config[b] for a, b in zip(("ctx", "state", "head", "layer"), theirs, strict=True)}
    sizes["n_mels"] = config["num_mel_bins"]
    stored = load_file(source / "model.safetensors")
    weights = {
        openai_name(name.removeprefix("model.")): each for name, each in stored.items() if "proj_out" not in name
    }
    torch.save({"dims": sizes, "model_state_dict": {name: torch.tensor(each) for name, each in weights.items()}}, pt)

    filters = mel_filters("cpu", sizes["n_mels"]).numpy()
    with open_checkpoint(source) as (_, tokens, _), ggml.open("wb") as file:
        file.write(_integers(GGML_MAGIC, *sizes.values(), GGML_FLOAT16, *filters.shape) + filters.tobytes())
        file.write(_integers(len(tokens)) + b"".join(_integers(len(token)) + token for token in tokens))
        for name, tensor in weights.items():
            is_half = tensor.ndim > 1 and "positional" not in name
            shape = (1, len(tensor)) if "conv" in name and tensor.ndim == 1 else tensor.shape[::-1]
            file.write(_integers(len(shape), len(name), is_half, *shape) + name.encode())
            file.write(tensor.astype(np.float16 if is_half else np.float32).tobytes())


def _integers(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}i", *values)
