"""A server's address as people give it, and the pages that it serves there."""

from contextlib import closing
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from typing import NamedTuple, Self
from urllib.parse import urlsplit

from holovoice._errors import HoloVoiceError

DEFAULT_PORT = 8765
MAX_PAGE_BYTES = 256 * 1024 * 1024
TIMEOUT_S = 20


class Address(NamedTuple):
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            parts = urlsplit(text if "://" in text else f"ws://{text}")
            if parts.scheme in ("ws", "http") and parts.hostname:
                return cls(parts.hostname, parts.port or DEFAULT_PORT)
        except ValueError:
            pass
        raise HoloVoiceError(f"{text!r} is not a server's address, such as ws://127.0.0.1:{DEFAULT_PORT}/v1")

    def __str__(self) -> str:
        return f"{f'[{self.host}]' if ':' in self.host else self.host}:{self.port}"

    def fetch(self, path: str, token: str | None = None) -> bytes:
        try:
            with closing(HTTPConnection(self.host, self.port, TIMEOUT_S)) as connection:
                connection.request("GET", path, headers={"Authorization": f"Bearer {token}".encode()} if token else {})
                response = connection.getresponse()
                body = response.read(MAX_PAGE_BYTES)
        except (OSError, HTTPException, ValueError) as error:
            cause = getattr(error, "strerror", None) or type(error).__name__
            raise HoloVoiceError(f"no HoloVoice server answers at {self}: {cause}") from error
        if response.status == HTTPStatus.UNAUTHORIZED:
            raise HoloVoiceError(f"the server at {self} needs its token: pass --token, or set HOLOVOICE_TOKEN")
        if response.status != HTTPStatus.OK:
            said = body[:200].decode(errors="replace").strip()
            raise HoloVoiceError(f"{self}{path} answered with status {response.status}: {said!r}")
        if response.length:
            raise HoloVoiceError(f"{self}{path} broke off after {len(body):,} bytes; try from the server's machine")
        return body
