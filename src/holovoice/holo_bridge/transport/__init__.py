"""WebSockets and TLS: how bytes reach the server and leave it. Nothing here knows what a message means.

Start with `_interface.py`.
"""
