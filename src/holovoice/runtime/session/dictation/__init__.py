"""The `dictation` package."""
