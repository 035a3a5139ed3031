"""The `io` package."""
