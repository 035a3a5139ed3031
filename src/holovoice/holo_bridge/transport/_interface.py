"""What the bridge needs of a WebSocket, whoever serves it."""

from typing import NamedTuple, Protocol

from holovoice.holo_bridge.pairing._authenticator import PeerInfo

GOING_AWAY, POLICY_VIOLATION, INTERNAL_ERROR = 1001, 1008, 1011


class TransportClosed(Exception):
    pass


class ReceivedMessage(NamedTuple):
    data: str | bytes
    time_us: int


class MessageTransport(Protocol):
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
