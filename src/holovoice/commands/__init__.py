"""Vocabularies and their automata. Private: the public API is what `holovoice` exports."""
