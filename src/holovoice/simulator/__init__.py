"""The `simulator` package."""
