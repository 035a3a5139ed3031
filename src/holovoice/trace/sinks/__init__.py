"""Where trace events go. Private: the public API is what `holovoice` exports.

Start at `_recorder`, which takes every event and hands it to `_history` (a ring in memory), `_metrics` (Prometheus),
`_etw`, and the sinks `_file` and `_otlp`. A new sink implements `TraceSink`, in `_sink`. A slow or broken sink loses
events, and never holds up the event loop.
"""
