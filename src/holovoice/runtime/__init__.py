"""Sessions and their drivers. Private: the public API is what `holovoice` exports."""
