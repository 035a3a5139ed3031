"""A vocabulary as its author defined it, whatever the file's format, and what can be read off it directly.

Start with `_model.py`.
"""
