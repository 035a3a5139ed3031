"""The `messages` package."""
