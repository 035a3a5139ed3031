"""Compiles a vocabulary to a recursive transition network (RTN), and walks that as a lazy deterministic automaton.

Start with `_network.py`, for the graph. `_compiler.py` builds it, and `_automaton.py` walks it.
"""
