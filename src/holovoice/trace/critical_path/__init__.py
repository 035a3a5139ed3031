"""Works out where each utterance's time went. Private: the public API is what `holovoice` exports.

Start at `_timeline`, which remembers what caused what on the server. `_utterance` follows those causes back from an
answer to its critical path, with the arithmetic of `_spans`, and `_tracks` turns the result into trace events.
Nothing here reads a clock or does I/O. Times are microseconds on the server's clock, unless a name says otherwise.
"""
