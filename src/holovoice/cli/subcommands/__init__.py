"""The code of each command of the command line. A module is imported only when its command runs.

Start at `_serve`, the shortest. `_common` holds what several commands use. This package is private.
"""
