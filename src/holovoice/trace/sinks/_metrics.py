"""Prometheus metrics, counted from the events."""

from collections.abc import Callable, Iterator, Sequence

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.core import CounterMetricFamily
from prometheus_client.registry import Collector

from holovoice.trace._events import TraceEvent
from holovoice.trace._format import UtteranceSummary
from holovoice.trace.sinks._sink import BufferedSink

METRICS_CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"

_ANSWER_S = (0.05, 0.075, 0.1, 0.125, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1, 2, 5)
_STAGE_S = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1)


class _Losses(Collector):
    def __init__(self, outlets: Sequence[BufferedSink]) -> None:
        self._outlets = outlets

    def collect(self) -> Iterator[CounterMetricFamily]:
        family = CounterMetricFamily("holovoice_trace_events_lost", "Events that never reached a sink", labels=["sink"])
        for outlet in self._outlets:
            family.add_metric([outlet.sink.kind], outlet.lost)
        yield family


class PrometheusMetrics:
    def __init__(self, outlets: Sequence[BufferedSink]) -> None:
        self._registry = registry = CollectorRegistry()  # its own, so that an app's metrics stay apart
        registry.register(_Losses(outlets))

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"holovoice_{name}", meaning, labels, registry=registry)

        def histogram(name: str, meaning: str, buckets: Sequence[float], *labels: str) -> Histogram:
            return Histogram(f"holovoice_{name}", meaning, labels, buckets=buckets, registry=registry)

        self._utterances = counter("utterances", "Utterances, by how they ended", "outcome", "reason")
        self._inference = counter("inference_seconds", "The worker's time", "stage")
        self._discarded = counter("discarded_seconds", "Inference whose result was thrown away")
        self._latency = histogram("latency_seconds", "From the end of a spoken command", _ANSWER_S, "to")
        self._stages = histogram("stage_seconds", "A command's time on the critical path", _STAGE_S, "stage")
        self._lateness = histogram("tick_lateness_seconds", "From when a tick was due until it ran", _STAGE_S)

    def watch(self, name: str, meaning: str, read: Callable[[], float]) -> None:
        Gauge(f"holovoice_{name}", meaning, registry=self._registry).set_function(read)

    def count(self, events: Sequence[TraceEvent]) -> None:
        for event in events:
            if event.cat == "frame":
                self._lateness.observe(event.args["late_us"] / 1e6)
            elif event.cat == "inference":
                self._inference.labels(event.name).inc((event.dur or 0) / 1e6)
            elif isinstance(event.args, UtteranceSummary):
                self._count_utterance(event.args)

    def text(self) -> bytes:
        return generate_latest(self._registry)

    def _count_utterance(self, summary: UtteranceSummary) -> None:
        self._utterances.labels(summary.outcome, summary.reason).inc()
        self._discarded.inc(summary.discarded_ms / 1000)
        if summary.is_timed:
            for goal in ("command", "reply", "applied", "playback", "total"):
                if (ms := getattr(summary, f"{goal}_ms")) is not None:
                    self._latency.labels(goal).observe(ms / 1000)
            for stage, ms in summary.on_path().items():
                self._stages.labels(stage).observe(ms / 1000)
