"""What the bridge needs of a WebSocket, whoever serves it."""

from typing import NamedTuple, Protocol

from holovoice.holo_bridge.pairing._authenticator import PeerInfo

GOING_AWAY = 1001
POLICY_VIOLATION = 1008
INTERNAL_ERROR = 1011


class TransportClosed(Exception):
    """The exception that a client's WebSocket has closed."""


class ReceivedMessage(NamedTuple):
    """One WebSocket message, and when it was read from the socket."""

    data: str | bytes
    time_us: int


class MessageTransport(Protocol):
    """One client's WebSocket, as the server needs it, whichever library serves it."""

    @property
    def caller(self) -> PeerInfo: ...

    @property
    def round_trip_us(self) -> int: ...

    async def ready(self) -> None:
        """Return once there is a message."""

    async def take(self, most: int) -> list[ReceivedMessage]:
        """The messages that are here, or else the next."""

    def rest(self, seconds: float) -> None:
        """Read nothing more for so long, so that what comes meanwhile is read at one go."""

    async def put(self, data: str | bytes) -> None: ...

    async def probe(self) -> None:
        """Return once the client has answered a ping."""

    async def finish(self, code: int, reason: str = "") -> None: ...

    def abort(self) -> None: ...
