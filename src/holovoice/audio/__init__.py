"""Audio input and output. Private: the public API is what `holovoice` exports."""
