"""Free text from speech, beside commands or in place of them.

Start with `_dictation.py`. `_segmenter.py` cuts long speech into pieces that Whisper can take.
"""
