"""The `scene` package."""
