"""The `array` package."""
