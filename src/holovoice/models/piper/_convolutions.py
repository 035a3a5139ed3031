"""Rewrite one-dimensional convolutions as INT8 matrix products, since ONNX Runtime's INT8 convolution is slow."""

import onnx
from onnx import helper, numpy_helper

from holovoice.models._graph_builder import GraphBuilder, integers

_SMALLEST = 50_000  # weights; below this, quantizing the input costs what the product saves
_END = 2**62


def quantize_convolutions(graph: onnx.GraphProto, prefixes: tuple[str, ...]) -> None:
    constants = {each.name: each for each in graph.initializer}
    nodes = []
    for node in graph.node:
        if node.name.startswith(prefixes) and (product := _as_product(node, constants)):
            nodes += product.node
            constants |= {each.name: each for each in product.initializer}
        else:
            nodes.append(node)
    used = {name for node in nodes for name in node.input}
    kept = onnx.GraphProto(node=nodes, initializer=[each for name, each in constants.items() if name in used])
    graph.ClearField("node")
    graph.ClearField("initializer")
    graph.MergeFrom(kept)


def _as_product(node: onnx.NodeProto, constants: dict[str, onnx.TensorProto]) -> onnx.GraphProto | None:
    if node.op_type != "Conv" or not all(name in constants for name in node.input[1:]):
        return None
    kernel, *bias = (numpy_helper.to_array(constants[name]) for name in node.input[1:])
    settings = {each.name: helper.get_attribute_value(each) for each in node.attribute}
    is_plain = (settings.get("group", 1), settings.get("dilations", [1]), settings.get("strides", [1])) == (1, [1], [1])
    if not is_plain or kernel.ndim != 3 or kernel.size < _SMALLEST or "pads" not in settings:
        return None
    g = GraphBuilder(f"{node.name}/")
    width = kernel.shape[2]
    (before, after) = settings["pads"]
    x = g.op("Pad", g.op("Transpose", node.input[0], perm=[0, 2, 1]), integers(0, before, 0, 0, after, 0))
    taps = [g.op("Slice", x, integers(i), integers(i + 1 - width or _END), integers(1)) for i in range(width)]
    weight = kernel.transpose(2, 1, 0).reshape(-1, len(kernel))
    y = g.linear(g.op("Concat", *taps, axis=2), weight, bias[0] if bias else None, "int8")
    return g.as_part(g.op("Transpose", y, perm=[0, 2, 1]), node.output[0])
