"""A server's address as people give it, and the pages that it serves there."""

import hashlib
import re
import ssl
from contextlib import closing
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import NamedTuple, Self
from urllib.parse import urlsplit

from holovoice._errors import HoloVoiceError

DEFAULT_PORT = 8765
PATH = "/v1"
MAX_PAGE_BYTES = 256 * 1024 * 1024
TIMEOUT_S = 20


class Address(NamedTuple):
    """A server's host and port, and how to trust its certificate."""

    host: str
    port: int
    is_encrypted: bool = False
    fingerprint: str | None = None  # the only certificate to trust; without it, the system's authorities decide

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            parts = urlsplit(text if "://" in text else f"ws://{text}")
            if parts.scheme in ("ws", "http") and parts.hostname:
                return cls(parts.hostname, parts.port or DEFAULT_PORT)
            pin = re.fullmatch("(?:sha256=([0-9a-f]{64}))?", parts.fragment.lower().replace(":", ""))
            if parts.scheme in ("wss", "https") and parts.hostname and pin:
                return cls(parts.hostname, parts.port or DEFAULT_PORT, True, pin[1])
        except ValueError:
            pass
        raise HoloVoiceError(f"{text!r} is not a server's address, such as ws://127.0.0.1:{DEFAULT_PORT}{PATH}")

    def __str__(self) -> str:
        return f"{f'[{self.host}]' if ':' in self.host else self.host}:{self.port}"

    @property
    def page_url(self) -> str:
        return f"http{'s' * self.is_encrypted}://{self}/"

    @property
    def socket_url(self) -> str:
        pin = f"#sha256={self.fingerprint}" if self.fingerprint else ""
        return f"ws{'s' * self.is_encrypted}://{self}{PATH}{pin}"

    def tls(self) -> ssl.SSLContext | None:
        """With a fingerprint, call `check` before sending anything."""
        context = ssl.create_default_context() if self.is_encrypted else None
        if context and self.fingerprint:
            context.check_hostname = False
            context.verify_mode = ssl.CERT_NONE
        return context

    def check(self, peer: object) -> None:
        if self.fingerprint:
            certificate = (
                peer.getpeercert(binary_form=True) if isinstance(peer, ssl.SSLSocket | ssl.SSLObject) else None
            )
            if hashlib.sha256(certificate or b"").hexdigest() != self.fingerprint:
                raise HoloVoiceError(f"the server at {self} has another certificate than the address pins")

    def unreachable(self, error: Exception) -> HoloVoiceError:
        if isinstance(error, ssl.SSLCertVerificationError):
            return HoloVoiceError(f"{self} has an unknown certificate; use the address with #sha256= that it printed")
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        return HoloVoiceError(f"no HoloVoice server answers at {self}: {' '.join(cause.split())[:200]}")

    def fetch(self, path: str, token: str | None = None) -> bytes:
        connection = HTTPConnection(self.host, self.port, TIMEOUT_S)
        if context := self.tls():
            connection = HTTPSConnection(self.host, self.port, timeout=TIMEOUT_S, context=context)
        try:
            with closing(connection):
                connection.connect()
                self.check(connection.sock)
                connection.request("GET", path, headers={"Authorization": f"Bearer {token}".encode()} if token else {})
                response = connection.getresponse()
                body = response.read(MAX_PAGE_BYTES)
        except (OSError, HTTPException, ValueError) as error:
            raise self.unreachable(error) from error
        if response.status == HTTPStatus.UNAUTHORIZED:
            raise HoloVoiceError(f"the server at {self} needs its token: pass --token, or set HOLOVOICE_TOKEN")
        if response.status != HTTPStatus.OK:
            said = body[:200].decode(errors="replace").strip()
            raise HoloVoiceError(f"{self}{path} answered with status {response.status}: {said!r}")
        if response.length:
            raise HoloVoiceError(f"{self}{path} broke off after {len(body):,} bytes; try from the server's machine")
        return body
