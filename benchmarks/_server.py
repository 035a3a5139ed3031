"""A server for a benchmark to speak to."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from holovoice.holo_bridge._address import Address


@contextmanager
def server(*, idle: bool) -> Iterator[str]:
    """Gives its address: at once, or when it has made its prepared replies."""
    command = [sys.executable, "-m", "holovoice", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            address = process.stdout.readline().split()[-1]
            while idle and json.loads(Address.parse(address).fetch("/healthz"))["jobs"]:
                time.sleep(0.5)
            yield address
        finally:
            process.terminate()
