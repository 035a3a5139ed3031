"""Where audio comes from and goes to: this computer's devices, audio files, and a HoloLens 2 that runs hl2ss.

Start at `_source.py`, the protocol that every live input follows.

Private: the public API is what `holovoice` exports.
"""
