"""Split a Piper voice in three, so that the first sound needs only the beginning of the flow and of the vocoder."""

import json
from collections.abc import Iterable
from pathlib import Path

import onnx
from onnx.utils import Extractor

from holovoice._errors import HoloVoiceError
from holovoice.models._onnx_runtime import simplify
from holovoice.models.piper._convolutions import quantize_convolutions
from holovoice.models.piper._layout import CONFIG_FILE, FLOW_FILE, FRONT_FILE, VOCODER_FILE, read_voice_config


def build_voice(source: Path, target: Path) -> None:
    config = source.with_name(f"{source.name}.json")
    try:
        (target / CONFIG_FILE).write_text(json.dumps(json.loads(config.read_bytes())))
        read_voice_config(target)
        model = onnx.load(source)
        graph = model.graph
        # The latent frames and their mask, and in a voice with several speakers, the speaker's embedding.
        before_flow = _seam(graph, "/flow/")
        before_vocoder = _seam(graph, "/dec/")
        if not (before_flow and before_vocoder):
            raise ValueError("it has no flow, or no vocoder")
    except OSError:
        raise
    except Exception as error:  # JSON, protobuf and msgspec each have their own
        raise HoloVoiceError(f"{source} is not a usable Piper voice: {error}") from error
    graph.value_info.extend(
        onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, None, None])
        for name in dict.fromkeys(before_flow + before_vocoder)
    )
    extractor = Extractor(model)
    for file, inputs, outputs in (
        (FRONT_FILE, [each.name for each in graph.input], before_flow),
        (FLOW_FILE, before_flow, [name for name in before_vocoder if name not in before_flow]),
        (VOCODER_FILE, before_vocoder, [graph.output[0].name]),
    ):
        part = extractor.extract_model(inputs, outputs)
        quantize_convolutions(part.graph, ("/enc_p/encoder/ffn", "/flow/"))  # durations and the waveform stay exact
        simplify(part.SerializeToString(), target / file)


def _seam(graph: onnx.GraphProto, prefix: str) -> list[str]:
    """What flows from the graph's inputs into the nodes with this prefix, or into any that come after them."""
    varying = _downstream(graph, (each.name for each in graph.input))
    inside = _downstream(graph, (name for node in graph.node if node.name.startswith(prefix) for name in node.output))
    taken = (name for node in graph.node if inside.intersection(node.output) for name in node.input)
    return list(dict.fromkeys(name for name in taken if name in varying and name not in inside))


def _downstream(graph: onnx.GraphProto, names: Iterable[str]) -> set[str]:
    reached = set(names)
    for node in graph.node:  # they are in the order in which they run
        if reached.intersection(node.input):
            reached.update(filter(None, node.output))
    return reached
