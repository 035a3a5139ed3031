"""Recording, and the sinks. Private: the public API is what `holovoice` exports."""
