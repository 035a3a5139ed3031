"""ONNX Runtime sessions. Nothing else in the package imports it."""

import logging
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, on import

import onnxruntime

from holovoice._arrays import Floats

onnxruntime.disable_telemetry_events()  # Windows has a switch of its own

CPU = "CPUExecutionProvider"
DIRECTML = "DmlExecutionProvider"
_SHORT_NAMES = {CPU: "cpu", DIRECTML: "directml"}

_failed: set[str] = set()  # providers that are not tried again

log = logging.getLogger(__name__)


def describe_runtime() -> str:
    return f"ONNX Runtime {onnxruntime.__version__} ({', '.join(onnxruntime.get_available_providers())})"


def preferred_provider() -> str:
    return DIRECTML if DIRECTML in onnxruntime.get_available_providers() else CPU


def simplify(model: bytes, path: Path) -> None:
    """Save a graph with its constants folded, so that each start need not fold them. It stays plain ONNX."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(path)
    onnxruntime.InferenceSession(model, options, [CPU])


class Network:
    """One graph, on the provider asked for while that works, and otherwise on the CPU."""

    def __init__(self, path: Path, threads: int = 1, provider: str = CPU) -> None:
        self._path, self._threads = path, threads
        provider = CPU if provider in _failed else provider
        try:
            self._open(provider)
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            self._leave(provider, error)
        self.inputs: list[str] = [each.name for each in self._session.get_inputs()]
        self.outputs: list[str] = [each.name for each in self._session.get_outputs()]

    @property
    def provider(self) -> str:
        return _SHORT_NAMES.get(self._provider, self._provider)

    def run(self, inputs: Mapping[str, NDArray[Any]]) -> list[Floats]:
        try:
            results: list[Floats] = self._session.run(None, inputs)
        except Exception as error:
            self._leave(self._provider, error)
            return self.run(inputs)
        return results

    def _leave(self, provider: str, error: Exception) -> None:
        if provider == CPU:
            raise error
        if provider not in _failed:
            log.warning("%s failed, so the CPU is used: %s", provider, str(error).strip())
        _failed.add(provider)
        self._open(CPU)

    def _open(self, provider: str) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self._threads
        options.log_severity_level = 3
        options.enable_mem_pattern = False  # shapes vary from run to run, and DirectML forbids it
        options.enable_cpu_mem_arena = False  # each graph's arena would keep its own peak for ever
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(str(self._path), options, [provider], enable_fallback=False)
        self._provider: str = self._session.get_providers()[0]
