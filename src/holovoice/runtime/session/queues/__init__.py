"""The queues at a session's two ends.

`_inputs.py` holds what has come in and must wait its turn. `_outbox.py` gathers those that go out: events for the
client, jobs for the worker, calls for handlers, and spoken replies.
"""
