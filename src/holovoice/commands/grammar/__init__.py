"""The `grammar` package."""
