"""The WebSocket server: where it listens, and for how long."""

import asyncio
import gc
import logging
import signal
import threading
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, suppress
from typing import cast

from websockets.asyncio.server import ServerConnection, serve
from websockets.datastructures import Headers
from websockets.http11 import Request, Response

from holovoice._errors import HoloVoiceError
from holovoice.commands._vocabulary import Vocabulary
from holovoice.holo_bridge._address import Address
from holovoice.holo_bridge._protocol import LIMITS
from holovoice.holo_bridge.pairing._authenticator import Authenticator, is_loopback
from holovoice.holo_bridge.pairing._banner import Invitation
from holovoice.holo_bridge.pairing._certificate import load_identity
from holovoice.holo_bridge.pairing._discovery import addresses_of, discoverable
from holovoice.holo_bridge.pairing._token_store import TokenStore
from holovoice.holo_bridge.server._connection_manager import ConnectionManager
from holovoice.holo_bridge.server._http import HttpRoutes
from holovoice.holo_bridge.transport._tls import either_kind
from holovoice.holo_bridge.transport._websocket import Lobby, Socket
from holovoice.runtime._settings import Settings
from holovoice.runtime.engine._engine import running_engine
from holovoice.runtime.engine._handlers import HandlerRunner
from holovoice.sync._os_priority import raise_thread_priority

RESPONSE_TIMEOUT_S = 60  # for the handshake, and so for a dump to be downloaded
PING_INTERVAL_S = 5  # also how often the round trip is measured
READABLE_BYTES = 4 * LIMITS.audio_message_bytes  # beyond this, a message is not read even to refuse it
QR_TOKEN = "qr-code"

# A port scan or a vanished headset is no error of ours, and its traceback helps nobody.
_library_log = logging.getLogger(f"{__name__}.websockets")
_library_log.setLevel(logging.CRITICAL)


def serve_forever(settings: Settings, vocabulary: Vocabulary, handlers: HandlerRunner) -> None:
    async def run() -> None:
        async with _inviting(settings, vocabulary, handlers) as invitation:
            gc.freeze()  # so that a collection has only what clients bring to look through
            with suppress(BrokenPipeError):  # a script may read only the address
                print(invitation.text(), flush=True)
            await asyncio.Event().wait()

    raise_thread_priority()  # the ticks run on this one
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        handlers_now = signal.getsignal(signal.SIGTERM), signal.getsignal(signal.SIGINT)
        is_main = threading.current_thread() is threading.main_thread()
        if is_main and handlers_now == (signal.SIG_DFL, signal.default_int_handler):  # the app has none of its own
            signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
            stack.callback(signal.signal, signal.SIGTERM, signal.SIG_DFL)
        asyncio.run(run())


@asynccontextmanager
async def serving(settings: Settings, vocabulary: Vocabulary, handlers: HandlerRunner) -> AsyncIterator[str]:
    """Serve for as long as the block lasts. It gets the address once the models are warm."""
    async with _inviting(settings, vocabulary, handlers) as invitation:
        if invitation.code:
            print(invitation.text(), flush=True)
        yield invitation.local.socket_url


@asynccontextmanager
async def _inviting(settings: Settings, vocabulary: Vocabulary, handlers: HandlerRunner) -> AsyncIterator[Invitation]:
    host = settings.host or ("0.0.0.0" if settings.lan else "127.0.0.1")
    if not (settings.token or settings.lan or is_loopback(host)):
        remedy = "pass --lan or --token, or set HOLOVOICE_TOKEN"
        raise HoloVoiceError(f"other machines can reach {host}, so it needs a token: {remedy}")
    hosts, keyring = addresses_of(host), TokenStore()
    identity, gate = load_identity(settings, hosts), Authenticator(settings.token, keyring, pairs=settings.lan)
    door, lobby = ConnectionManager(gate), Lobby(settings.max_clients)
    try:
        # The port is taken first, so that a start that cannot have it leaves the trace file of its holder alone.
        server = await serve(
            lambda socket: door.admit(cast(Socket, socket)),
            host,
            settings.port,
            process_request=lambda socket, request: _answer(pages, socket, request),
            create_connection=lobby.holding(either_kind(identity.context) if identity else Socket),
            compression=None,
            max_size=READABLE_BYTES,
            open_timeout=RESPONSE_TIMEOUT_S,
            ping_interval=PING_INTERVAL_S,
            ping_timeout=None,  # a pong waits behind audio that is being slowed; see Connection._watch
            close_timeout=2,
            logger=_library_log,
            start_serving=False,
        )
    except (OSError, UnicodeError) as error:
        raise _cannot_listen(host, settings.port, error) from error
    async with server, running_engine(settings, vocabulary, handlers) as door.engine, AsyncExitStack() as stack:
        pages = HttpRoutes(door.engine, gate, lambda: door.clients, has_tls=bool(identity))
        try:
            await server.start_serving()
        except OSError as error:
            raise _cannot_listen(host, settings.port, error) from error
        await stack.enter_async_context(server)  # again, so that the clients are gone before the engine is
        stack.callback(lobby.empty)
        await stack.enter_async_context(door.opened())
        bound, port, *_ = next(iter(server.sockets)).getsockname()
        if not identity:
            yield Invitation(Address(bound, port))
            return
        remote = tuple(Address(each, port, True, identity.fingerprint) for each in hosts)
        loopback = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(bound, bound)
        token = None
        if settings.lan:
            await stack.enter_async_context(discoverable(host, port, identity.fingerprint))
            token = (keyring.named(QR_TOKEN) or keyring.add(QR_TOKEN, may_number=True)).secret
        yield Invitation(Address(loopback, port) if is_loopback(loopback) else remote[0], remote, gate.code, token)


async def _answer(pages: HttpRoutes, socket: ServerConnection, request: Request) -> Response | None:
    path, authorization = request.path.partition("?")[0], "".join(request.headers.get_all("Authorization"))
    page = await pages.answer(cast(Socket, socket).caller, path, authorization)
    return Response(page.status, page.status.phrase, Headers(page.headers), page.body) if page else None


def _cannot_listen(host: str, port: int, error: Exception) -> HoloVoiceError:
    return HoloVoiceError(f"cannot listen on {host} port {port}; try another --host or --port ({error})")
