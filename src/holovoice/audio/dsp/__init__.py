"""The building blocks of audio processing: resampling, buffering, the STFT, voice activity, levels and gaps.

Each module stands alone; start at `_ring_buffer.py`, where a stream's samples are kept.

Private: the public API is what `holovoice` exports.
"""
