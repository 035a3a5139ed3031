"""The `dialogue` package."""
