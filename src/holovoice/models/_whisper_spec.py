"""What a built Whisper folder holds."""

from pathlib import Path

import msgspec

PADDING_STRIDE = 5  # one cached position stands for this many

SPEC_FILE = "whisper.json"
TOKENS_FILE = "tokens.msgpack"
TOKEN_EMBEDDINGS_FILE = "token-embeddings.npy"
PLACE_EMBEDDINGS_FILE = "place-embeddings.npy"
ENCODER_PADDING_FILE = "encoder-padding.npy"
DECODER_PADDING_FILE = "decoder-padding.npy"
STEM_FILE = "stem.onnx"
MEMORY_FILE = "memory.onnx"
DECODER_FILE = "decoder.onnx"


def encoder_layer_file(index: int) -> str:
    return f"encoder-{index}.onnx"


class WhisperSpec(msgspec.Struct, frozen=True):
    bands: int
    width: int
    heads: int
    encoder_layers: int
    decoder_layers: int
    end_token: int  # every smaller id is text
    no_speech_token: int
    prompts: dict[str, list[int]]  # by language

    @property
    def head_width(self) -> int:
        return self.width // self.heads


def read_spec(folder: Path) -> WhisperSpec:
    return msgspec.json.decode((folder / SPEC_FILE).read_bytes(), type=WhisperSpec)
