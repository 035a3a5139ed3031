"""Vocabularies: from a file of sentences to an automaton that says what a text means.

Start with `_vocabulary.py`, which reads a file with `formats` into a `definition` and compiles that with `grammar`.
`_active_grammar.py` joins all that can be said at one moment.
"""
