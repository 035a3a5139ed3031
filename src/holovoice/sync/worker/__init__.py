"""The `worker` package."""
