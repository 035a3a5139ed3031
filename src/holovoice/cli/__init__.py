"""The `holovoice` command line: it parses arguments, calls the packages below it, and prints.

Start at `_main`. `_parser` declares the commands, and `subcommands` holds their code. This package is private.
"""
