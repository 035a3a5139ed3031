"""The `sinks` package."""
