"""A client's way in and out: its `hello`, its right to be here, the room that there is, and the server's end."""

import asyncio
import logging
import math
import random
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from msgspec.structs import replace

from holovoice._errors import HoloVoiceError
from holovoice.commands._active_grammar import check_wake_word_against
from holovoice.holo_bridge._protocol import Hello, ProtocolError, decode_json, encode
from holovoice.holo_bridge._token_bucket import TokenBucket
from holovoice.holo_bridge.pairing._authenticator import Admission, Authenticator
from holovoice.holo_bridge.server._connection import Connection
from holovoice.holo_bridge.server._read_scheduler import ReadScheduler
from holovoice.holo_bridge.transport._interface import (
    GOING_AWAY,
    INTERNAL_ERROR,
    POLICY_VIOLATION,
    MessageTransport,
    TransportClosed,
)
from holovoice.runtime._audio_setup import AudioSetup
from holovoice.runtime.engine._engine import Engine
from holovoice.runtime.messages._events import Error
from holovoice.runtime.messages._listening import Listen
from holovoice.runtime.messages._priority_class import PRIORITY_CLASSES, PriorityClass

HELLO_TIMEOUT_S = 10
WATCH_S = 0.25
FAREWELL_S = 2
LAST_ANSWERS_S = 5
RETRY_S = 5, 15  # spread, so that those who were turned away do not all come back at once
# Once the loop has been saturated for so many turns of the watch, clients go until it has room to catch up.
SATURATED_TURNS, HEADROOM, FEWEST_KEPT = 4, 0.85, 8
CAPACITY_KEPT_S = 10
LOGGED_REFUSALS = 1, 20  # a second, and at once

log = logging.getLogger(__name__)


class ConnectionManager:
    engine: Engine

    def __init__(self, gate: Authenticator) -> None:
        self._gate, self._turnstile = gate, ReadScheduler()
        self._inside: dict[Connection, Admission] = {}  # the newest last
        self._leaving: set[asyncio.Task[None]] = set()
        self._is_occupied, self._is_closing = asyncio.Event(), False
        self._capacity, self._capacity_until_s = 0, 0.0
        self._log_lines = TokenBucket(*LOGGED_REFUSALS)

    @property
    def clients(self) -> int:
        return len(self._inside)

    @property
    def _streams(self) -> int:
        return sum(each.is_streaming for each in self._inside)

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        watcher = asyncio.create_task(self._watch())
        try:
            yield
        finally:
            watcher.cancel()
            await self._close()

    async def admit(self, channel: MessageTransport) -> None:
        with suppress(TransportClosed):
            caller = channel.caller
            try:
                hello = await _greeting(channel)
                admission = self._gate.admit(caller, time.perf_counter(), hello.token, hello.code)
                audio_setup = self._hearing(hello)
                self._make_room(admission.priority_class)
                new_token = self._gate.pair(hello.label) if admission.may_pair else None
            except ProtocolError as refusal:
                if self._log_lines.take(time.perf_counter()):
                    log.warning("Refused a client at %s: %s", caller.peer, refusal)
                await _turn_away(channel, refusal)
                return
            if new_token:
                admission = Admission(new_token)
                log.info("Paired with %r, at %s", new_token.name, caller.peer)
            connection = Connection(channel, hello, audio_setup, self.engine, admission.priority_class, self._turnstile)
            self._inside[connection] = admission
            self._is_occupied.set()
            try:
                await connection.run(new_token.secret if new_token else None)
            except Exception:
                log.exception("A session failed")
                await _turn_away(
                    channel, ProtocolError("internal", "the session failed; connect again"), INTERNAL_ERROR
                )
            finally:
                self._inside.pop(connection, None)

    async def _watch(self) -> None:
        """Follow changes to the tokens, and shed clients whose audio alone is more than the loop can take."""
        recent = deque[float](maxlen=SATURATED_TURNS)
        while await self._is_occupied.wait():
            await asyncio.sleep(WATCH_S)
            streams = self._turnstile.take_capacity()
            recent.clear() if streams is None else recent.append(streams)
            if len(recent) == SATURATED_TURNS:
                self._capacity = max(FEWEST_KEPT, int(HEADROOM * max(recent)))
                self._capacity_until_s = time.perf_counter() + CAPACITY_KEPT_S
                for _ in range(self._streams - self._capacity):
                    self._displace("critical", _busy("overloaded", "the server cannot keep up with so many clients"))
            self._follow_tokens()
            if not self._inside:
                self._is_occupied.clear()

    async def _close(self) -> None:
        """Let the answers in flight out, and then every client."""
        self._is_closing, until_s = True, time.perf_counter() + LAST_ANSWERS_S
        for connection in self._inside:
            with connection.live.step() as session:
                session.wind_down()
        while any(each.is_answering for each in self._inside) and time.perf_counter() < until_s:
            await asyncio.sleep(0.02)
        for connection in list(self._inside):
            self._show_out(connection, ProtocolError("shutting_down", "the server is shutting down"), GOING_AWAY)
        await asyncio.gather(*self._leaving)

    def _make_room(self, priority_class: PriorityClass) -> None:
        most = self.engine.settings.max_clients
        if self._is_closing:
            raise ProtocolError("shutting_down", "the server is shutting down")
        if self.clients >= most:
            refusal = _busy("server_full", f"the server has its limit of {most} clients")
        elif (
            time.perf_counter() < self._capacity_until_s
            and self._streams >= self._capacity
            and priority_class != "critical"
        ):
            refusal = _busy("overloaded", "the server cannot keep up with more clients")
        else:
            return
        if not self._displace(priority_class, refusal):
            raise refusal

    def _displace(self, priority_class: PriorityClass, refusal: ProtocolError) -> bool:
        """Show out the newest client of the lowest class, if that is below this one."""
        helping = [each for each in self._inside if each.is_streaming or refusal.code == "server_full"]
        last = max(reversed(helping), key=lambda each: PRIORITY_CLASSES.index(each.live.priority_class), default=None)
        if not last or PRIORITY_CLASSES.index(last.live.priority_class) <= PRIORITY_CLASSES.index(priority_class):
            return False
        self._show_out(last, refusal)
        return True

    def _follow_tokens(self) -> None:
        kept = self._gate.kept_tokens()
        for connection, admission in list(self._inside.items()):
            if admission.token and (token := kept.get(admission.token.secret)):
                connection.live.priority_class = token.priority
            elif admission.token:
                self._show_out(connection, ProtocolError("unauthorized", "the token has been revoked"))

    def _show_out(self, connection: Connection, refusal: ProtocolError, code: int = POLICY_VIOLATION) -> None:
        log.info("Session %s is closed: %s", connection.live.session.name, refusal)
        del self._inside[connection]
        self._leaving.add(task := asyncio.create_task(_turn_away(connection.channel, refusal, code)))
        task.add_done_callback(self._leaving.discard)

    def _hearing(self, hello: Hello) -> AudioSetup:
        """What the client says of itself, and otherwise the server's settings."""
        shared = self.engine.session_config
        try:
            audio_setup = replace(
                shared.audio_setup,
                mics=hello.audio.mics or shared.audio_setup.mics,
                profile=hello.profile or shared.audio_setup.profile,
                listening=(hello.listen or Listen()).applied_to(shared.audio_setup.listening),
            )
            audio_setup.check(hello.audio.channels)
            check_wake_word_against(shared.vocabulary, audio_setup.listening.wake_word)
        except HoloVoiceError as error:
            raise ProtocolError("bad_message", str(error)) from None
        return audio_setup


def _busy(code: str, cause: str) -> ProtocolError:
    wait_s = random.randint(*RETRY_S)
    return ProtocolError(code, f"{cause}; try again in {wait_s} s", wait_s)


async def _greeting(channel: MessageTransport) -> Hello:
    try:
        ((data, _),) = await asyncio.wait_for(channel.take(1), HELLO_TIMEOUT_S)
    except TimeoutError:
        raise ProtocolError("hello_required", f"no `hello` came within {HELLO_TIMEOUT_S} s") from None
    hello = decode_json(data) if isinstance(data, str) else None
    if not isinstance(hello, Hello):
        raise ProtocolError("hello_required", "the first message must be `hello`")
    return hello


async def _turn_away(channel: MessageTransport, refusal: ProtocolError, code: int = POLICY_VIOLATION) -> None:
    retry_ms = math.ceil(refusal.retry_after_s * 1000) or None
    try:
        async with asyncio.timeout(FAREWELL_S):
            await channel.put(encode(Error(refusal.code, str(refusal), retry_after_ms=retry_ms, frame=0)))
            await channel.finish(code, refusal.code)
    except (TransportClosed, TimeoutError):
        channel.abort()
