"""The `transport` package."""
