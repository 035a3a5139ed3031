"""Split a Piper voice where its vocoder begins, so that the vocoder can run in chunks."""

import json
from pathlib import Path

import onnx
from onnx.utils import Extractor

from holovoice._errors import HoloVoiceError
from holovoice.models._voice_spec import CONFIG_FILE, FRONT_FILE, VOCODER_FILE, read_voice_config


def build_voice(source: Path, target: Path) -> None:
    config = source.with_name(f"{source.name}.json")
    try:
        (target / CONFIG_FILE).write_text(json.dumps(json.loads(config.read_bytes())))
        read_voice_config(target)
        model = onnx.load(source)
        graph = model.graph
        vocoder = [node for node in graph.node if node.name.startswith("/dec/")]
        inside = {name for node in vocoder for name in node.output} | {each.name for each in graph.initializer}
        # The latent frames and, in a voice with several speakers, the speaker's embedding.
        seam = list(dict.fromkeys(name for node in vocoder for name in node.input if name and name not in inside))
        if not seam:
            raise ValueError("it has no vocoder")
    except OSError:
        raise
    except Exception as error:  # JSON, protobuf and msgspec each have their own
        raise HoloVoiceError(f"{source} is not a usable Piper voice: {error}") from error
    graph.value_info.extend(
        onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, None, None]) for name in seam
    )
    extractor = Extractor(model)
    onnx.save(extractor.extract_model([each.name for each in graph.input], seam), target / FRONT_FILE)
    onnx.save(extractor.extract_model(seam, [graph.output[0].name]), target / VOCODER_FILE)
