"""Prometheus metrics, counted from the trace events."""

from collections.abc import Callable, Iterator, Sequence

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.core import CounterMetricFamily
from prometheus_client.registry import Collector

from holovoice.trace._events import TraceEvent
from holovoice.trace._format import UtteranceSummary
from holovoice.trace.sinks._sink import BufferedSink

METRICS_CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"

_ANSWER_BUCKETS_S = (0.05, 0.075, 0.1, 0.125, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1, 2, 5)
_STAGE_BUCKETS_S = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1)


class _LostEventsCollector(Collector):
    """Reports to Prometheus how many events each sink has lost."""

    def __init__(self, sinks: Sequence[BufferedSink]) -> None:
        self._sinks = sinks

    def collect(self) -> Iterator[CounterMetricFamily]:
        family = CounterMetricFamily("holovoice_trace_events_lost", "Events that never reached a sink", labels=["sink"])
        for buffered in self._sinks:
            family.add_metric([buffered.sink.kind], buffered.lost)
        yield family


class PrometheusMetrics:
    """The counters, histograms and gauges that the server shows at `/metrics`."""

    def __init__(self, sinks: Sequence[BufferedSink]) -> None:
        registry = CollectorRegistry()  # its own, so that an app's metrics stay apart
        self._registry = registry
        registry.register(_LostEventsCollector(sinks))

        def counter(name: str, description: str, *labels: str) -> Counter:
            return Counter(f"holovoice_{name}", description, labels, registry=registry)

        def histogram(name: str, description: str, buckets: Sequence[float], *labels: str) -> Histogram:
            return Histogram(f"holovoice_{name}", description, labels, buckets=buckets, registry=registry)

        self._utterances = counter("utterances", "Utterances, by how they ended", "outcome", "reason")
        self._inference = counter("inference_seconds", "The worker's time", "stage")
        self._discarded = counter("discarded_seconds", "Inference whose result was thrown away")
        self._latency = histogram("latency_seconds", "From the end of a spoken command", _ANSWER_BUCKETS_S, "to")
        self._stages = histogram("stage_seconds", "A command's time on the critical path", _STAGE_BUCKETS_S, "stage")
        self._lateness = histogram("tick_lateness_seconds", "From when a tick was due until it ran", _STAGE_BUCKETS_S)

    def watch(self, name: str, description: str, read: Callable[[], float]) -> None:
        """Add a gauge, whose value is read at each scrape."""
        Gauge(f"holovoice_{name}", description, registry=self._registry).set_function(read)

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
        if not summary.is_timed:
            return
        for milestone in ("command", "reply", "applied", "playback", "total"):
            if (ms := getattr(summary, f"{milestone}_ms")) is not None:
                self._latency.labels(milestone).observe(ms / 1000)
        for stage, ms in summary.on_path().items():
            self._stages.labels(stage).observe(ms / 1000)
