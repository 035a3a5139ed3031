"""Piper voices' files. Start with `_catalog.py`, which finds a voice by name; `_build.py` converts it."""
