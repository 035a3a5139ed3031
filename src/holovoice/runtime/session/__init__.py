"""The `session` package."""
