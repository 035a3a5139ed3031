"""Speech synthesis. Private: the public API is what `holovoice` exports."""
