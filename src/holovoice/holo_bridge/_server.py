"""The WebSocket server: it listens, and admits clients."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from msgspec.structs import replace
from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode

from holovoice._errors import HoloVoiceError
from holovoice.commands._repertoire import check_wake_word_against
from holovoice.commands._vocabulary import Vocabulary
from holovoice.holo_bridge._access import check_access, is_loopback
from holovoice.holo_bridge._address import Address
from holovoice.holo_bridge._connection import Connection
from holovoice.holo_bridge._pages import Pages
from holovoice.holo_bridge._protocol import LIMITS, PATH, Hello, Refusal, decode_json, encode
from holovoice.runtime._attention import Listen
from holovoice.runtime._engine import Engine, running_engine
from holovoice.runtime._events import Error
from holovoice.runtime._handlers import Handlers
from holovoice.runtime._hearing import Hearing
from holovoice.runtime._settings import Settings
from holovoice.sync._priority import favour_thread

HELLO_TIMEOUT_S = 10
RESPONSE_TIMEOUT_S = 60  # for the handshake, and so for a dump to be downloaded
PING_INTERVAL_S = 5  # also how often the round trip is measured
READABLE_BYTES = 4 * LIMITS.audio_message_bytes  # beyond this, a message is not read even to refuse it

log = logging.getLogger(__name__)

# A port scan or a vanished headset is no error of ours, and its traceback helps nobody.
_library_log = logging.getLogger(f"{__name__}.websockets")
_library_log.setLevel(logging.CRITICAL)


def serve_forever(settings: Settings, vocabulary: Vocabulary, handlers: Handlers) -> None:
    async def run() -> None:
        async with serving(settings, vocabulary, handlers) as address:
            print(f"Listening on {address}", flush=True)
            await asyncio.Event().wait()

    favour_thread()  # the ticks run on this one
    with suppress(KeyboardInterrupt):
        asyncio.run(run())


@asynccontextmanager
async def serving(settings: Settings, vocabulary: Vocabulary, handlers: Handlers) -> AsyncIterator[str]:
    """Serve for as long as the block lasts. It gets the address once the models are warm."""
    if not settings.token and not is_loopback(settings.host):
        raise HoloVoiceError(
            f"other machines can reach {settings.host}, so it needs a token: pass --token, or set HOLOVOICE_TOKEN"
        )
    door = _Door()
    try:
        # The port is taken first, so that a start that cannot have it leaves the trace file of its holder alone.
        server = await serve(
            door.admit,
            settings.host,
            settings.port,
            process_request=lambda socket, request: pages.answer(socket, request),
            compression=None,
            max_size=READABLE_BYTES,
            max_queue=4,
            open_timeout=RESPONSE_TIMEOUT_S,
            ping_interval=PING_INTERVAL_S,
            ping_timeout=None,  # a pong waits behind audio that is being slowed; see Connection._watch
            close_timeout=2,
            logger=_library_log,
            start_serving=False,
        )
    except (OSError, UnicodeError) as error:
        raise _cannot_listen(settings, error) from error
    async with server, running_engine(settings, vocabulary, handlers) as door.engine:
        pages = Pages(door.engine, lambda: door.clients)
        try:
            await server.start_serving()
        except OSError as error:
            raise _cannot_listen(settings, error) from error
        async with server:  # again, so that the clients are gone before the engine is
            host, port, *_ = next(iter(server.sockets)).getsockname()
            yield f"ws://{Address(host, port)}{PATH}"


def _cannot_listen(settings: Settings, error: Exception) -> HoloVoiceError:
    return HoloVoiceError(
        f"cannot listen on {settings.host} port {settings.port}; try another --host or --port ({error})"
    )


class _Door:
    engine: Engine
    clients = 0

    async def admit(self, socket: ServerConnection) -> None:
        with suppress(ConnectionClosed):
            peer = socket.remote_address[0]
            try:
                hello = await self._greet(socket, peer)
                hearing = self._hearing(hello)
            except Refusal as refusal:
                log.warning("Refused a client at %s: %s", peer, refusal)
                await socket.send(encode(Error(refusal.code, str(refusal), frame=0)))
                await socket.close(CloseCode.POLICY_VIOLATION, refusal.code)
                return
            self.clients += 1
            try:
                await Connection(socket, hello, hearing, self.engine).run()
            except Exception:
                log.exception("A session failed")
                await socket.close(CloseCode.INTERNAL_ERROR)
            finally:
                self.clients -= 1

    def _hearing(self, hello: Hello) -> Hearing:
        """What the client says of itself, and otherwise the server's settings."""
        shared = self.engine.shared
        try:
            hearing = replace(
                shared.hearing,
                mics=hello.audio.mics or shared.hearing.mics,
                profile=hello.profile or shared.hearing.profile,
                listening=(hello.listen or Listen()).applied_to(shared.hearing.listening),
            )
            hearing.check(hello.audio.channels)
            check_wake_word_against(shared.vocabulary, hearing.listening.wake_word)
        except HoloVoiceError as error:
            raise Refusal("bad_message", str(error)) from None
        return hearing

    async def _greet(self, socket: ServerConnection, peer: str) -> Hello:
        try:
            data = await asyncio.wait_for(socket.recv(), HELLO_TIMEOUT_S)
        except TimeoutError:
            raise Refusal("hello_required", f"no `hello` came within {HELLO_TIMEOUT_S} s") from None
        hello = decode_json(data) if isinstance(data, str) else None
        if not isinstance(hello, Hello):
            raise Refusal("hello_required", "the first message must be `hello`")
        assert socket.request
        origins, port = socket.request.headers.get_all("Origin"), socket.local_address[1]
        check_access(peer=peer, port=port, origins=origins, offered=hello.token, token=self.engine.settings.token)
        if self.clients >= LIMITS.clients:
            raise Refusal("server_full", f"the server has its limit of {LIMITS.clients} clients")
        return hello
