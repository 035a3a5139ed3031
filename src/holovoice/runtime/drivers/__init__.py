"""The `drivers` package."""
