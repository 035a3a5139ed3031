"""The bridge between a headset and its session: the protocol, the server, pairing, and the Python client.

Start with `_protocol.py`. `_client.py` imports neither the server nor ONNX Runtime. The browser's client and the page
are in `web`.
"""
