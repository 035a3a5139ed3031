"""What a built Piper voice's folder holds."""

from pathlib import Path
from typing import Literal

import msgspec

CONFIG_FILE = "voice.json"
FRONT_FILE = "front.onnx"
FLOW_FILE = "flow.onnx"
VOCODER_FILE = "vocoder.onnx"


class _Audio(msgspec.Struct):
    """The `audio` section of a Piper voice's JSON file."""

    sample_rate: int


class _Espeak(msgspec.Struct):
    """The `espeak` section of a Piper voice's JSON file."""

    voice: str


class _Inference(msgspec.Struct):
    """The `inference` section of a Piper voice's JSON file: its pace and its random variation."""

    noise_scale: float = 0.667
    length_scale: float = 1.0
    noise_w: float = 0.8


class PiperConfig(msgspec.Struct):
    """The parts of a Piper voice's JSON file that synthesis needs."""

    audio: _Audio
    espeak: _Espeak
    phoneme_id_map: dict[str, list[int]]
    inference: _Inference = msgspec.field(default_factory=_Inference)
    phoneme_type: Literal["espeak"] = "espeak"


def read_voice_config(folder: Path) -> PiperConfig:
    return msgspec.json.decode((folder / CONFIG_FILE).read_bytes(), type=PiperConfig)
