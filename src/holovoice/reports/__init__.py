"""Reading traces, and what is made from them. Private: the public API is what `holovoice` exports."""
