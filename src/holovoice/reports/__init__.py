"""Reading a trace, and the reports that are made from it. Private: the public API is what `holovoice` exports.

Start at `_reader`, which reads a trace file, and `_report`, which works out its statistics. `_text`, `_html` and `_csv`
present them, and `_compare` tests one trace against another. Nothing here runs while a server answers.
"""
