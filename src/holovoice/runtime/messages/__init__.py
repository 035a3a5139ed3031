"""The plain data that goes into a session and comes out of it. Nothing here does any work.

Start with `_requests.py`, for what a client may send, and `_events.py`, for what it is told. `_inputs.py` adds what
only a driver sends, and `_outputs.py` is what the driver gets back.
"""
