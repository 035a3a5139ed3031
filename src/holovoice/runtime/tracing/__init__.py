"""The `tracing` package."""
