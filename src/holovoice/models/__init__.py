"""Model files: their download, their conversion to ONNX graphs, their cache, and ONNX Runtime.

Start with `_files.py`. `whisper` and `piper` each have a catalogue of names, a builder and a layout.
"""
