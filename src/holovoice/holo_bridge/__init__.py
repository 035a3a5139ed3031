"""The WebSocket bridge. Private: the public API is what `holovoice` exports."""
