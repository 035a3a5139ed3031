"""Saves all that a session is given, with `--record`, and reads it back for `replay`.

Start with `_format.py`, which says what a recording's folder holds.
"""
