"""Open the recorder that the settings ask for, and describe this run in its header."""

import hashlib
import os
import platform
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import msgspec

from holovoice._errors import HoloVoiceError
from holovoice.commands._vocabulary import Vocabulary
from holovoice.models._onnx_runtime import describe_runtime
from holovoice.runtime._settings import Settings
from holovoice.trace._format import encode_header
from holovoice.trace.sinks._etw import open_etw
from holovoice.trace.sinks._file import FileSink, check_trace_path
from holovoice.trace.sinks._recorder import TraceRecorder
from holovoice.trace.sinks._sink import TraceSink

if TYPE_CHECKING:
    from holovoice.trace.sinks._otlp import OtlpSink

# Secrets, and what has no bearing on latency.
_UNRECORDED: tuple[str, ...] = (
    "token",
    "otlp",
    "trace",
    "trace_words",
    "host",
    "port",
    "commands",
    "source",
    "record",
    "wake_word",
)
_UNRECORDED += ("watch", "chat_url", "chat_model", "chat_key", "chat_timeout", "did_you_mean")
_UNRECORDED += ("lan", "certificate", "certificate_key", "max_clients", "max_age", "pin")


def check_sinks(settings: Settings) -> None:
    """Fail now, rather than after the models have loaded."""
    if settings.trace:
        check_trace_path(Path(settings.trace).expanduser())
    if settings.otlp:
        _otlp_sink_type(settings.otlp)


def open_recorder(settings: Settings, vocabulary: Vocabulary, provider: str) -> TraceRecorder:
    machine = {
        "cpu": _cpu_name(),
        "cores": os.cpu_count(),
        "system": platform.platform(),
        "python": platform.python_version(),
        "runtime": describe_runtime(),
        "provider": provider,
        "holovoice": version("holovoice"),
    }
    recorded = {name: value for name, value in msgspec.structs.asdict(settings).items() if name not in _UNRECORDED}
    digest = hashlib.sha256(vocabulary.source.text.encode()).hexdigest()[:8]
    recorded |= {"language": vocabulary.language, "vocabulary": f"{vocabulary.id} ({digest})"}
    # A path may hold bytes that are not text.
    recorded = {k: v.encode(errors="replace").decode() if isinstance(v, str) else v for k, v in recorded.items()}
    first_lines = encode_header(machine, recorded)
    sinks: list[TraceSink] = [FileSink(Path(settings.trace).expanduser(), first_lines)] if settings.trace else []
    if settings.otlp:
        sinks.append(_otlp_sink_type(settings.otlp)(settings.otlp))
    return TraceRecorder(first_lines, sinks, open_etw())


def _otlp_sink_type(url: str) -> "type[OtlpSink]":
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
