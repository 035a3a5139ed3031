"""The `queues` package."""
