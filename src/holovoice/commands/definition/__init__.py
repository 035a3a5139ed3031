"""The `definition` package."""
