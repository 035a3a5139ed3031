"""The `piper` package."""
