"""Who may connect."""

import hmac
import ipaddress
from collections.abc import Sequence
from urllib.parse import urlsplit

from holovoice.holo_bridge._protocol import Refusal


def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.lower() == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def check_access(*, peer: str, port: int, origins: Sequence[str], offered: str | None, token: str | None) -> None:
    """Any web page can reach loopback through its visitor's browser, so a foreign `Origin` is a stranger too."""
    is_local = is_loopback(peer)
    if is_local and all(_is_own_page(origin, port) for origin in origins):
        return
    if token and offered and hmac.compare_digest(token.encode(), offered.encode()):
        return
    who = "a page from another origin" if is_local else "a client on another machine"
    remedy = "put it in `hello`" if token else "start the server with --token"
    raise Refusal("unauthorized", "the token is wrong" if token and offered else f"{who} needs a token: {remedy}")


def may_read(*, peer: str, hosts: Sequence[str], origins: Sequence[str], offered: str, token: str | None) -> bool:
    """A page that points its own name at loopback sends no `Origin`, but it does send that name as `Host`."""
    if token and hmac.compare_digest(token.encode(), offered.encode(errors="surrogateescape")):
        return True
    try:
        names = [urlsplit(f"//{host}").hostname or "" for host in hosts]
    except ValueError:
        return False
    return not origins and all(map(is_loopback, [peer, *names]))


def _is_own_page(origin: str, port: int) -> bool:
    try:
        parts = urlsplit(origin)
        return parts.scheme == "http" and is_loopback(parts.hostname or "") and (parts.port or 80) == port
    except ValueError:
        return False
