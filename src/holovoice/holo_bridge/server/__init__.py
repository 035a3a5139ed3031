"""The server, which gives each client a live session.

Start with `_serve.py`. A client passes from `_connection_manager.py` to `_connection.py`, and its messages go through
`_dispatcher.py`. `_asgi.py` is the way in under Ray Serve.
"""
