"""The `echo` package."""
