"""The number formats in which a model's graphs can be built."""

from typing import Literal

Precision = Literal["int8", "float", "fp16", "qdq"]  # the last is statically quantized, for an NPU
