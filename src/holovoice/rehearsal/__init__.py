"""Simulated headsets, for `trace run`. Private: the public API is what `holovoice` exports."""
