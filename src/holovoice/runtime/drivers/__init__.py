"""The drivers, which give a session its audio, its clock and its worker.

`_live.py` drives one in real time, for the server, `listen` and `demo`. `_virtual.py` drives one on a virtual clock,
for `replay` and the tests.
"""
