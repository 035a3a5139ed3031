"""The `server` package."""
