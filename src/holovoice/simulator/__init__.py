"""Simulated headsets, for `trace run`. Private: the public API is what `holovoice` exports.

Start at `_run`. It loads what is to be said with `_clips`, starts a server with `_server`, and has each `_headset`
speak to it, through the delays of `_network`. A headset uses only the protocol, as any client does.
"""
