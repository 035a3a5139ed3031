"""Whisper models' files. Start with `_catalog.py`, which finds a model by name; `_build.py` converts it."""
