"""Fuzz one parser with atheris: `python fuzz/fuzz.py TARGET [libFuzzer's flags]`. A clear refusal is no failure."""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["holovoice"]):
    from targets import TARGETS, run

if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
    sys.exit(f"{__doc__}\nThe targets are {', '.join(TARGETS)}.")
name = sys.argv.pop(1)
with tempfile.TemporaryDirectory() as corpus:
    for number, seed in enumerate(TARGETS[name].seeds()):
        Path(corpus, str(number)).write_bytes(seed)
    atheris.Setup([sys.argv[0], "-max_len=4096", "-timeout=10", *sys.argv[1:], corpus], lambda data: run(name, data))
    atheris.Fuzz()
