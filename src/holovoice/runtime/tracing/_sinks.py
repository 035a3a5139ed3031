"""Opens the trace sinks that the settings ask for, and describes the machine and the settings in their header."""

import hashlib
import os
import platform
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from holovoice._errors import HoloVoiceError
from holovoice.commands._vocabulary import Vocabulary
from holovoice.models._onnx_runtime import describe_runtime
from holovoice.runtime._settings import SETTING_FIELDS, Settings
from holovoice.trace._format import encode_header
from holovoice.trace.sinks._etw import open_etw
from holovoice.trace.sinks._file import FileSink, check_trace_path
from holovoice.trace.sinks._recorder import TraceRecorder
from holovoice.trace.sinks._sink import TraceSink

if TYPE_CHECKING:
    from holovoice.trace.sinks._otlp import OtlpSink


def check_sinks(settings: Settings) -> None:
    """Raise if a sink could not be opened, so that the user hears of it before the models have loaded."""
    if settings.trace:
        check_trace_path(Path(settings.trace).expanduser())
    if settings.otlp:
        _otlp_sink_type(settings.otlp)


def open_recorder(settings: Settings, vocabulary: Vocabulary, provider: str) -> TraceRecorder:
    header = encode_header(_describe_machine(provider), _describe_settings(settings, vocabulary))
    sinks: list[TraceSink] = []
    if settings.trace:
        sinks.append(FileSink(Path(settings.trace).expanduser(), header))
    if settings.otlp:
        sinks.append(_otlp_sink_type(settings.otlp)(settings.otlp))
    return TraceRecorder(header, sinks, open_etw())


def _describe_machine(provider: str) -> dict[str, object]:
    return {
        "cpu": _cpu_name(),
        "cores": os.cpu_count(),
        "system": platform.platform(),
        "python": platform.python_version(),
        "runtime": describe_runtime(),
        "provider": provider,
        "holovoice": version("holovoice"),
    }


def _describe_settings(settings: Settings, vocabulary: Vocabulary) -> dict[str, object]:
    """The settings that are declared `in_trace`, and which vocabulary is in use."""
    values = {name: getattr(settings, name) for name, field in SETTING_FIELDS.items() if field.setting.in_trace}
    digest = hashlib.sha256(vocabulary.source.text.encode()).hexdigest()[:8]
    values["language"] = vocabulary.language
    values["vocabulary"] = f"{vocabulary.id} ({digest})"
    for name, value in values.items():
        if isinstance(value, str):
            values[name] = value.encode(errors="replace").decode()  # a path may hold bytes that are not text
    return values


def _otlp_sink_type(url: str) -> "type[OtlpSink]":
    """Check the collector's address, and import the sink, which needs an optional extra."""
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        raise HoloVoiceError("otlp: give the collector's HTTP address, such as http://localhost:4318")
    try:
        from holovoice.trace.sinks._otlp import OtlpSink
    except ImportError as error:
        raise HoloVoiceError('OpenTelemetry needs the extra: pip install ".[otlp]" in the clone') from error
    return OtlpSink


def _cpu_name() -> str:
    with suppress(OSError, StopIteration), Path("/proc/cpuinfo").open(errors="replace") as lines:
        return next(line for line in lines if line.startswith("model name")).partition(":")[2].strip()
    return platform.processor() or platform.machine()
