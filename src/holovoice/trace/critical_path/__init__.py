"""The `critical_path` package."""
