"""Whisper as a command recogniser, constrained to a grammar.

Start with `_recognizer.py`. It encodes with `_model.py`, searches with `_beam_search.py`, and judges the result with
`_confidence.py`.
"""
