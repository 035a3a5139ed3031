"""Connects live sessions and the worker to the trace. Private: the public API is what `holovoice` exports.

Start at `_tracer`, which times one session. `_engine_tracing` is what all the tracers of an engine share, and `_sinks`
opens the recorder that the settings ask for. Nothing here changes what a session decides.
"""
