"""Send each utterance as OpenTelemetry spans, over OTLP/HTTP. This module needs the `otlp` extra."""

import logging
from collections.abc import Sequence
from datetime import datetime
from urllib.parse import urlsplit

import msgspec
from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import OTELResourceDetector, Resource
from opentelemetry.sdk.trace import ReadableSpan, SpanProcessor, TracerProvider
from opentelemetry.sdk.trace.export import SpanExporter, SpanExportResult
from opentelemetry.sdk.trace.id_generator import RandomIdGenerator
from opentelemetry.trace import set_span_in_context

from holovoice.trace._events import TraceEvent
from holovoice.trace._format import UtteranceSummary
from holovoice.trace._stages import stage_kind

TIMEOUT_S = 3


class _ActivityIds(RandomIdGenerator):
    activity = ""

    def generate_trace_id(self) -> int:
        return int(self.activity, 16)

    def is_trace_id_random(self) -> bool:
        return False


class _Finished(SpanProcessor):
    """The SDK's own processors do not tell their caller that an export failed."""

    def __init__(self) -> None:
        self.spans: list[ReadableSpan] = []

    def on_end(self, span: ReadableSpan) -> None:
        self.spans.append(span)


class OtlpSink:
    kind = "otlp"

    def __init__(self, url: str) -> None:
        parts = urlsplit(url)
        self.place = f"the collector at {parts.netloc.rpartition('@')[2]}"  # without a password
        endpoint = url if parts.path.strip("/") else parts._replace(path="/v1/traces").geturl()
        self._exporter: SpanExporter = OTLPSpanExporter(endpoint, timeout=TIMEOUT_S)
        # It would log each retry of each utterance, where the outlet says once that they are lost.
        logging.getLogger("opentelemetry.exporter.otlp").setLevel(logging.CRITICAL)
        self._ids, self._finished = _ActivityIds(), _Finished()
        resource = Resource.create({"service.name": "holovoice"}).merge(OTELResourceDetector().detect())
        provider = TracerProvider(resource=resource, id_generator=self._ids, shutdown_on_exit=False)
        provider.add_span_processor(self._finished)
        self._tracer = provider.get_tracer("holovoice")

    def select(self, events: Sequence[TraceEvent]) -> Sequence[TraceEvent]:
        return [event for event in events if isinstance(event.args, UtteranceSummary)]

    def write(self, events: Sequence[TraceEvent]) -> None:
        for event in events:
            self._make_spans(event.args)
        spans, self._finished.spans = self._finished.spans, []
        if spans and self._exporter.export(spans) is not SpanExportResult.SUCCESS:
            raise ConnectionError("it does not answer, or refuses OTLP over HTTP")

    def close(self) -> None:
        self._exporter.shutdown()

    def _make_spans(self, summary: UtteranceSummary) -> None:
        zero_ns = round(datetime.fromisoformat(summary.utc).timestamp() * 1000) * 1_000_000

        def at(ms: float) -> int:
            return zero_ns + round(ms * 1e6)

        fields = msgspec.to_builtins(summary).items()
        attributes = {f"holovoice.{name}": value for name, value in fields if isinstance(value, str | int | float)}
        self._ids.activity = summary.activity
        root = self._tracer.start_span("utterance", Context(), attributes=attributes, start_time=zero_ns)
        for is_critical, segments in ((True, summary.path), (False, summary.beside)):
            for segment in segments:
                attributes = {
                    "holovoice.kind": stage_kind(segment.stage),
                    "holovoice.critical": is_critical,
                    "holovoice.discarded": segment.discarded,
                }
                self._tracer.start_span(
                    segment.stage, set_span_in_context(root), attributes=attributes, start_time=at(segment.start_ms)
                ).end(at(segment.end_ms))
        root.end(at(summary.total_ms or 0))
