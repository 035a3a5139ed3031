"""Speech recognition. Private: the public API is what `holovoice` exports."""
