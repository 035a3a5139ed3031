"""The `language` package."""
