"""Argument parsing and printing. Private: the public API is what `holovoice` exports."""
