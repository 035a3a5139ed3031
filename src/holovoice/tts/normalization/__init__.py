"""Text normalisation: from a reply as it is written to the words that a person would say.

Start at `_normalizer.py`, which tries the rules of the other modules at each word.
"""
