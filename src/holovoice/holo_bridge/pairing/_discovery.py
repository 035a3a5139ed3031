"""Be found on the local network: by a person, from its addresses, and by a client that broadcasts a question."""

import asyncio
import ipaddress
import logging
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from typing import Any, cast

import msgspec
import psutil

from holovoice.holo_bridge._address import DEFAULT_PORT
from holovoice.holo_bridge._token_bucket import TokenBucket
from holovoice.holo_bridge.pairing._authenticator import is_loopback

QUESTION = b"holovoice?"
QUESTION_BYTES = 256  # no answer is longer, so a forged sender gains nothing
ANSWERS_PER_SECOND = 200

log = logging.getLogger(__name__)


def addresses_of(host: str) -> list[str]:
    """The likeliest first: a home or office network's before a container's."""
    if host not in ("0.0.0.0", "::"):
        return [host]
    running = {name for name, status in psutil.net_if_stats().items() if status.isup}
    cards = (card for name, card in psutil.net_if_addrs().items() if name in running)
    found = [ipaddress.ip_address(each.address) for card in cards for each in card if each.family == socket.AF_INET]
    usable = [each for each in found if not each.is_loopback]
    usable.sort(key=lambda each: (each.is_link_local, {192: 0, 10: 1}.get(each.packed[0], 2)))
    return list(map(str, usable)) or ["127.0.0.1"]


class _Responder(asyncio.DatagramProtocol):
    """Answers a client's UDP broadcast with the server's name, port and fingerprint."""

    def __init__(self, answer: bytes) -> None:
        self._answer = answer
        self._rate_limit = TokenBucket(ANSWERS_PER_SECOND, ANSWERS_PER_SECOND)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.DatagramTransport, transport)

    def datagram_received(self, data: bytes, addr: Any) -> None:
        is_question = data.startswith(QUESTION) and len(data) >= QUESTION_BYTES
        if is_question and self._rate_limit.take(asyncio.get_running_loop().time()):
            self._transport.sendto(self._answer, addr)


@asynccontextmanager
async def discoverable(host: str, port: int, fingerprint: str) -> AsyncIterator[None]:
    name = socket.gethostname().encode("ascii", "replace").decode()[:63]
    answer = msgspec.json.encode({"name": name, "port": port, "fingerprint": fingerprint})
    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)  # every server of a machine hears a broadcast
        try:
            listener.bind(("127.0.0.1" if is_loopback(host) else "", DEFAULT_PORT))
        except OSError as error:
            log.warning("Headsets need this server's address, since UDP port %d is not free: %s", DEFAULT_PORT, error)
            is_bound = False
        else:
            is_bound = True
        if not is_bound:
            yield
            return
        loop = asyncio.get_running_loop()
        transport, _ = await loop.create_datagram_endpoint(lambda: _Responder(answer), sock=listener)
        with closing(transport):
            yield
