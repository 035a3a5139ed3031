"""Pairing needs an address that is not loopback, so its tests run in a network namespace of their own."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import needs

NETWORK = """ip link set lo up && ip link add name near type veth peer name far && ip link set far up &&
    ip link set near up && ip address add 192.0.2.1/24 broadcast + dev near"""


@needs("unshare", "ip")
def test_pairing_on_a_network(console_program):
    if subprocess.run(["unshare", "-rn", "sh", "-c", NETWORK]).returncode:
        pytest.skip("needs the right to make a network namespace")
    tests = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-p",
        "no:cacheprovider",
        Path(__file__).with_name("on_a_network.py"),
    ]
    environment = {**os.environ, "HOLOVOICE_CONSOLE_PROGRAM": console_program, "HOLOVOICE_OWN_NETWORK": "1"}
    command = ["unshare", "-rn", "sh", "-c", f'{NETWORK} && exec "$@"', "sh", *tests]
    run = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert run.returncode == 0, run.stdout + run.stderr
