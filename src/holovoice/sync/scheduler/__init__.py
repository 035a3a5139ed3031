"""The `scheduler` package."""
