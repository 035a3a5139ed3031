"""The slot types whose values are spelled out piece by piece: numbers, codes, times, dates and durations.

Start with `_base.py`. Each type gives an expression for what may be said, and converts what that has written down.
"""
