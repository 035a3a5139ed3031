"""Speech recognition: from an utterance's audio to a command or a text.

`_recognizer.py` has the protocol that a recogniser follows, `_engines.py` lists them, and `_recognition.py` is their
result. Whisper is in `whisper`.
"""
