"""A client's way in: its `hello`, its right to be here, and the end of that right."""

import asyncio
import logging
import math
from contextlib import suppress

from msgspec.structs import replace
from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode

from holovoice._errors import HoloVoiceError
from holovoice.commands._repertoire import check_wake_word_against
from holovoice.holo_bridge._access import Admission, Gate
from holovoice.holo_bridge._connection import Connection
from holovoice.holo_bridge._pages import caller_of
from holovoice.holo_bridge._protocol import LIMITS, Hello, Refusal, decode_json, encode
from holovoice.runtime._attention import Listen
from holovoice.runtime._engine import Engine
from holovoice.runtime._events import Error
from holovoice.runtime._hearing import Hearing

HELLO_TIMEOUT_S = 10
REVOCATION_CHECK_S = 1

log = logging.getLogger(__name__)


class Door:
    engine: Engine

    def __init__(self, gate: Gate) -> None:
        self._gate, self.clients = gate, 0

    async def admit(self, socket: ServerConnection) -> None:
        assert socket.request
        with suppress(ConnectionClosed):
            caller = caller_of(socket, socket.request)
            try:
                hello = await _greeting(socket)
                now_s = asyncio.get_running_loop().time()
                admission = self._gate.admit(caller, now_s, hello.token, hello.code, hello.label)
                hearing = self._hearing(hello)
                if self.clients >= LIMITS.clients:
                    raise Refusal("server_full", f"the server has its limit of {LIMITS.clients} clients")
            except Refusal as refusal:
                log.warning("Refused a client at %s: %s", caller.peer, refusal)
                await _turn_away(socket, refusal)
                return
            new_token = admission.token if admission.is_new else None
            if new_token:
                log.info("Paired with %r, at %s", new_token.name, caller.peer)
            self.clients += 1
            watcher = asyncio.create_task(self._watch(socket, admission))
            try:
                await Connection(socket, hello, hearing, self.engine).run(new_token.secret if new_token else None)
            except Exception:
                log.exception("A session failed")
                await socket.close(CloseCode.INTERNAL_ERROR)
            finally:
                watcher.cancel()
                self.clients -= 1

    async def _watch(self, socket: ServerConnection, admission: Admission) -> None:
        if admission.token:
            while self._gate.still_admits(admission):
                await asyncio.sleep(REVOCATION_CHECK_S)
            log.info("The token %r has been revoked, and its client is dropped", admission.token.name)
            with suppress(ConnectionClosed, TimeoutError):
                await asyncio.wait_for(_turn_away(socket, Refusal("unauthorized", "the token has been revoked")), 2)
            socket.transport.abort()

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


async def _greeting(socket: ServerConnection) -> Hello:
    try:
        data = await asyncio.wait_for(socket.recv(), HELLO_TIMEOUT_S)
    except TimeoutError:
        raise Refusal("hello_required", f"no `hello` came within {HELLO_TIMEOUT_S} s") from None
    hello = decode_json(data) if isinstance(data, str) else None
    if not isinstance(hello, Hello):
        raise Refusal("hello_required", "the first message must be `hello`")
    return hello


async def _turn_away(socket: ServerConnection, refusal: Refusal) -> None:
    retry_ms = math.ceil(refusal.retry_after_s * 1000) or None
    await socket.send(encode(Error(refusal.code, str(refusal), retry_after_ms=retry_ms, frame=0)))
    await socket.close(CloseCode.POLICY_VIOLATION, refusal.code)
