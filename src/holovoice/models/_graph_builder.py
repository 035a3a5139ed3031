"""A small ONNX graph builder whose linear layers can be INT8."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from holovoice._arrays import Floats
from holovoice.models._precision import Precision

OPSET = 20  # the newest that DirectML takes
IR_VERSION = 9

# Without VNNI, x64 adds two products of a uint8 and an int8 in 16 bits, and 2 * 255 * 64 just fits.
MAX_WEIGHT = 64

Operand = str | NDArray[Any]
Shape = Sequence[int | str]


def quantize(weight: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Return an (inputs, outputs) matrix as integers, with one scale for each output."""
    scale = np.maximum(np.abs(weight).max(axis=0), 1e-12) / MAX_WEIGHT
    return np.round(weight / scale).astype(np.int8), scale.astype(np.float32)


def integers(*values: int) -> NDArray[np.int64]:
    return np.array(values, np.int64)


class GraphBuilder:
    """Builds one ONNX graph, node by node."""

    def __init__(self, prefix: str = "") -> None:
        self._graph = onnx.GraphProto(name="holovoice")
        self._prefix = prefix

    def input(self, name: str, shape: Shape, kind: int = TensorProto.FLOAT) -> str:
        self._graph.input.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def output(self, name: str, value: str, shape: Shape) -> None:
        self._graph.node.append(helper.make_node("Identity", [value], [name]))
        self._graph.output.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, shape))

    def op(self, kind: str, *operands: Operand, **attributes: Any) -> str:
        return self.ops(kind, 1, *operands, **attributes)[0]

    def ops(self, kind: str, count: int, *operands: Operand, **attributes: Any) -> list[str]:
        """Add a node with `count` results."""
        results = [f"{self._prefix}{kind}_{len(self._graph.node)}_{i}" for i in range(count)]
        self._graph.node.append(helper.make_node(kind, list(map(self._name, operands)), results, **attributes))
        return results

    def linear(self, x: str, weight: Floats, bias: Floats | None, form: Precision) -> str:
        if form == "int8":  # ONNX Runtime fuses these standard operators into one kernel
            levels, weight_scale = quantize(weight)
            codes, scale, zero = self.ops("DynamicQuantizeLinear", 3, x)
            product = self.op("MatMulInteger", codes, levels, zero, np.zeros(levels.shape[1], np.int8))
            y = self.op("Mul", self.op("Cast", product, to=TensorProto.FLOAT), self.op("Mul", scale, weight_scale))
        elif form == "fp16":  # only the product: Whisper's residual stream comes too near float16's limit
            product = self.op("MatMul", self.op("Cast", x, to=TensorProto.FLOAT16), weight.astype(np.float16))
            y = self.op("Cast", product, to=TensorProto.FLOAT)
        else:
            y = self.op("MatMul", x, weight)
        return y if bias is None else self.op("Add", y, bias)

    def as_part(self, value: str, name: str) -> onnx.GraphProto:
        """For splicing into another graph, in which this value has that name."""
        self._graph.node.append(helper.make_node("Identity", [value], [name]))
        return self._graph

    def save(self, path: Path) -> None:
        model = helper.make_model(self._graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=IR_VERSION)
        onnx.save(model, path)

    def _name(self, operand: Operand) -> str:
        if isinstance(operand, str):
            return operand
        name = f"{self._prefix}constant_{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(np.ascontiguousarray(operand), name))
        return name
