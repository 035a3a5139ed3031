import numpy as np
import pytest

from holovoice.models._graph_builder import GraphBuilder
from holovoice.models._onnx_runtime import OnnxModel
from holovoice.models.piper._convolutions import quantize_convolutions


@pytest.mark.parametrize(("width", "pads"), [(1, [0, 0]), (3, [0, 0]), (5, [2, 2])])
def test_an_int8_product_stands_in_for_a_convolution(tmp_path, width, pads):
    rng, g = np.random.default_rng(0), GraphBuilder()
    kernel, bias, x = (rng.normal(size=shape).astype(np.float32) for shape in [(384, 192, width), 384, (1, 192, 9)])
    g.output("y", g.op("Conv", g.input("x", [1, 192, "n"]), kernel, bias, pads=pads), [1, 384, "m"])
    g.save(tmp_path / "exact.onnx")
    quantize_convolutions(g._graph, ("",))
    g.save(tmp_path / "int8.onnx")
    exact, found = (OnnxModel(tmp_path / name).run({"x": x})[0] for name in ("exact.onnx", "int8.onnx"))
    assert np.std(found - exact) < 0.03 * exact.std()
    assert (tmp_path / "int8.onnx").stat().st_size < (tmp_path / "exact.onnx").stat().st_size / 3
