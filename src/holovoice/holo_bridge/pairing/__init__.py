"""The `pairing` package."""
