"""Model files and ONNX Runtime. Private: the public API is what `holovoice` exports."""
