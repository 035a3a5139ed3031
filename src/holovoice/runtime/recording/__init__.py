"""The `recording` package."""
