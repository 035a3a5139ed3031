"""Frame clock, scheduler and worker. Private: the public API is what `holovoice` exports."""
