"""Audio capture, playback and signal processing, up to the point where a recogniser takes over.

Start at `_front_end.py`, which turns a stream in any format into 16 kHz history and voice activity. It is built from
`dsp` (resampler, ring buffer, STFT, VAD), `echo` (echo cancellation) and `array` (microphone arrays). `io` has the
devices and files, and `_calibration.py` learns a wearer's profile.

Private: the public API is what `holovoice` exports.
"""
