"""Pairing needs an address that is not loopback, so its tests run in a network namespace of their own."""

from support import needs, run_in_own_network

NETWORK = """ip link add name near type veth peer name far && ip link set far up && ip link set near up &&
    ip address add 192.0.2.1/24 broadcast + dev near"""


@needs("unshare", "ip")
def test_pairing_on_a_network(console_program):
    run_in_own_network(__file__, "on_a_network.py", NETWORK, HOLOVOICE_CONSOLE_PROGRAM=console_program)
