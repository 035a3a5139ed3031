"""One client's connection, from `welcome` to its close: how fast it is read, and whether it is still there."""

import asyncio
import logging
import time
from contextlib import closing, suppress

from msgspec.structs import replace

from holovoice.holo_bridge._framing import PROTOCOL_VERSION
from holovoice.holo_bridge._protocol import LIMITS, Alive, AudioFormat, Hello, Welcome
from holovoice.holo_bridge._token_bucket import TokenBucket
from holovoice.holo_bridge.server._dispatcher import MessageDispatcher
from holovoice.holo_bridge.server._read_scheduler import ReadScheduler
from holovoice.holo_bridge.transport._interface import MessageTransport, ReceivedMessage, TransportClosed
from holovoice.holo_bridge.transport._send_queue import SendQueue
from holovoice.runtime._audio_setup import AudioSetup
from holovoice.runtime.drivers._live import LiveSession
from holovoice.runtime.engine._engine import Engine
from holovoice.runtime.messages._events import Event
from holovoice.runtime.messages._priority_class import PriorityClass

QUIET_S = 15
BATCH = 32
LONGEST_BUSY_S, LONGEST_BUSY_IN_A_CROWD_S = 0.0005, 0.004  # before ticks and other clients get a turn
# Of the event loop, for one of several clients. Five microphones under a reply take a fifth.
LOOP_SHARE, LOOP_BURST_S = 0.3, 2.0
LONG_STEP_S, MOST_CHARGED_S = 0.01, 0.5  # one long step holds an answer up more than many short ones, and costs more
# In a crowd, a client whose wearer is silent is read this often. Speech is noticed later, but no answer is.
REST_S = 0.08

log = logging.getLogger(__name__)


class Connection:
    def __init__(
        self,
        channel: MessageTransport,
        hello: Hello,
        audio_setup: AudioSetup,
        engine: Engine,
        priority_class: PriorityClass,
        turnstile: ReadScheduler,
    ) -> None:
        self.channel, self._hello, self._engine, self._turnstile = channel, hello, engine, turnstile
        self._outbox = SendQueue(channel, lambda event: self._clerk.note_sending(event))
        self._waiting_since: float | None = None  # for a message
        self._loop_time, self._charged_until_s = TokenBucket(LOOP_SHARE, LOOP_BURST_S), 0.0
        self.live = LiveSession(
            engine,
            hello.audio.rate,
            hello.audio.channels,
            self._post,
            frame_rate=hello.frame_rate,
            local_renderer=bool(hello.local_renderer),
            label=hello.label or "",
            is_remote=True,
            audio_setup=audio_setup,
            priority_class=priority_class,
        )
        self._clerk = MessageDispatcher(self.live, hello, engine.session_config.speech, self._outbox.put)

    @property
    def is_answering(self) -> bool:
        return self.live.is_answering or bool(self._outbox.unread_bytes)

    @property
    def is_streaming(self) -> bool:
        return self._waiting_since is None or time.perf_counter() - self._waiting_since < 1

    async def run(self, new_token: str | None) -> None:
        session, reply_audio = self.live.session, AudioFormat(self._engine.session_config.reply_rate, 1, "s16le")
        limits = replace(LIMITS, clients=self._engine.settings.max_clients)
        facts = self._engine.provider, limits, self._engine.capabilities.providers, replace(session.state, frame=0)
        self._outbox.put(
            Welcome(PROTOCOL_VERSION, session.name, reply_audio, *facts, 0, self.live.priority_class, new_token)
        )
        log.info("Session %s began, from %s", session.name, self.channel.caller.peer)
        duties = self._outbox.write, self._clerk.measure_clock, self._watch, self._beat
        tasks = [asyncio.create_task(each()) for each in duties]
        try:
            with closing(self.live), suppress(TransportClosed):
                while True:
                    self._waiting_since = time.perf_counter()
                    await self.channel.ready()
                    self._waiting_since = None
                    await self._wait_turn()
                    await self._read(await self.channel.take(BATCH))
        finally:
            for task in tasks:
                task.cancel()
            log.info("Session %s ended, with %d samples lost", session.name, session.lost_samples)

    async def _read(self, arrivals: list[ReceivedMessage]) -> None:
        began_s, self._charged_until_s = time.perf_counter(), time.thread_time()
        longest_s = LONGEST_BUSY_IN_A_CROWD_S if self._engine.is_crowded else LONGEST_BUSY_S
        for _ in self._clerk.handle(arrivals, self.channel.round_trip_us):
            if (busy_s := time.perf_counter() - began_s) > longest_s or self.live.session.is_behind:
                await asyncio.sleep(self._charge(busy_s))
                await self.live.catch_up()
                await self._wait_turn()
                began_s, self._charged_until_s = time.perf_counter(), time.thread_time()
        self._turnstile.note_heard(min(self._clerk.heard_s, 1))
        if (wait_s := self._charge(time.perf_counter() - began_s)) or len(arrivals) == BATCH:
            await asyncio.sleep(wait_s)
        elif self._engine.is_crowded and self._clerk.may_rest:
            self.channel.rest(REST_S)

    async def _wait_turn(self) -> None:
        if self._engine.is_crowded:
            await self._turnstile.enter(self.live.priority_class)

    def _charge(self, busy_s: float) -> float:
        if busy_s > LONG_STEP_S:  # it may only have been pre-empted
            busy_s = min(busy_s, time.thread_time() - self._charged_until_s)
        cost_s = min(MOST_CHARGED_S, busy_s * max(1, busy_s / LONG_STEP_S))
        return self._loop_time.spend(time.perf_counter(), cost_s) if self._engine.sessions > 1 else 0

    async def _watch(self) -> None:
        """Drop a client that sends nothing and answers no ping. Any message is a sign of life."""
        with suppress(TransportClosed):
            with suppress(TimeoutError):  # the first round trip, which the keepalive would measure only later
                await asyncio.wait_for(self.channel.probe(), QUIET_S)
            while True:
                since = self._waiting_since
                quiet_s = 0 if since is None else time.perf_counter() - since
                if quiet_s < QUIET_S:
                    await asyncio.sleep(QUIET_S - quiet_s)
                    continue
                try:
                    await asyncio.wait_for(self.channel.probe(), QUIET_S)
                    await asyncio.sleep(QUIET_S)
                except TimeoutError:
                    if self._waiting_since == since:
                        self.channel.abort()
                        return

    async def _beat(self) -> None:
        while self._hello.heartbeat_ms:
            await asyncio.sleep(self._hello.heartbeat_ms / 1000)
            self._outbox.put(Alive(self.live.next_frame))

    def _post(self, events: list[Event]) -> None:
        for event in events:
            self._outbox.put(event)
