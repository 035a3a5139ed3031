"""Acoustic echo cancellation, which keeps the assistant from hearing its own replies.

Start at `_canceller.py`. It finds each reply's delay with GCC-PHAT (`_reference.py`), and subtracts the echo with a
frequency-domain Kalman filter (`_kalman_filter.py`).

Private: the public API is what `holovoice` exports.
"""
