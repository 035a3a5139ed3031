"""Microphone arrays: beamforming, finding the talker's direction, recognising the wearer and detecting faulty channels.

Start at `_beamformer.py`.

Private: the public API is what `holovoice` exports.
"""
