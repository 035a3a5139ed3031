"""Latency tracing: what a trace holds, and where it goes. Private: the public API is what `holovoice` exports.

- `critical_path` works out where each utterance's time went.
- `sinks` takes the events to a file, ETW, OpenTelemetry, Prometheus and a ring in memory.
- The modules beside them are what both share. Start at `_stages`, then `_events` and `_format`.

Neither subpackage imports the other. Nothing here knows a session: `runtime.tracing` tells it what happens.
"""
