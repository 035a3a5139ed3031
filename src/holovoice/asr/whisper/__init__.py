"""The `whisper` package."""
