"""The `dsp` package."""
