"""What is known of each language: number words, fillers, homophones, and the assistant's own phrases.

Start with `_lexicon.py`.
"""
