"""Speech synthesis: from a reply's text to its audio.

`_voice.py` has the protocol that a voice engine follows, and `_engines.py` lists them. `_speak.py` is the job that the
worker runs. `_clauses.py` gives the words that a voice is to say.
"""
