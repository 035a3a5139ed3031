"""A server for a benchmark to speak to."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from holovoice.holo_bridge._address import Address

HOLOVOICE = [sys.executable, "-m", "holovoice"]


def patched(patch: str | None) -> dict[str, str]:
    """The environment in which `patches/sitecustomize.py` alters a server."""
    folders = [str(Path(__file__).with_name("patches")), *filter(None, [os.environ.get("PYTHONPATH")])]
    patches = {"PYTHONPATH": os.pathsep.join(folders), "BENCHMARK_PATCH": patch}
    return {**os.environ, **(patches if patch else {})}


@contextmanager
def started(command: Sequence[str | Path], patch: str | None = None) -> Iterator[str]:
    """Gives the address that ends the first line of its output."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=patched(patch)) as process:
        try:
            if not (said := process.stdout.readline().split()):
                raise SystemExit(f"the server did not start: {command}")
            yield said[-1]
        finally:
            process.terminate()


@contextmanager
def server(*flags: str | Path, patch: str | None = None) -> Iterator[str]:
    """Gives its address when it has made its prepared replies."""
    with started([*HOLOVOICE, "serve", "--port", "0", *flags], patch) as address:
        while json.loads(Address.parse(address).fetch("/healthz"))["jobs"]:
            time.sleep(0.5)
        yield address
