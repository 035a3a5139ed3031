"""The `clock` package."""
