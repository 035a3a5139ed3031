"""The `turns` package."""
