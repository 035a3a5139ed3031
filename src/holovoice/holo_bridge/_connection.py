"""One client's connection, from `welcome` to its close: how fast it is read, and whether it is still there."""

import asyncio
import logging
import time
from contextlib import closing, suppress

from msgspec.structs import replace

from holovoice.holo_bridge import _protocol as protocol
from holovoice.holo_bridge._allowance import Allowance
from holovoice.holo_bridge._channel import Arrival, Channel, Closed
from holovoice.holo_bridge._clerk import Clerk
from holovoice.holo_bridge._outbox import Outbox
from holovoice.holo_bridge._protocol import LIMITS, Alive, AudioFormat, Hello, Welcome
from holovoice.runtime._engine import Engine
from holovoice.runtime._events import Event
from holovoice.runtime._hearing import Hearing
from holovoice.runtime._live import LiveSession
from holovoice.runtime._ranks import Rank

QUIET_S = 15
BATCH = 32
LONGEST_BUSY_S = 0.0005
# Of the event loop, for one of several clients. Five microphones under a reply take a fifth.
LOOP_SHARE, LOOP_BURST_S = 0.3, 0.1
# In a crowd, a client whose wearer is silent is read this often. Speech is noticed later, but no answer is.
REST_S = 0.08

log = logging.getLogger(__name__)


class Connection:
    def __init__(self, channel: Channel, hello: Hello, hearing: Hearing, engine: Engine, rank: Rank) -> None:
        self.channel, self._hello, self._engine = channel, hello, engine
        self._outbox = Outbox(channel, lambda event: self._clerk.note_sending(event))
        self._waiting_since: float | None = None  # for a message
        self._loop_time = Allowance(LOOP_SHARE, LOOP_BURST_S)
        self.live = LiveSession(
            engine,
            hello.audio.rate,
            hello.audio.channels,
            self._post,
            frame_rate=hello.frame_rate,
            local_renderer=bool(hello.local_renderer),
            label=hello.label or "",
            is_remote=True,
            hearing=hearing,
            rank=rank,
        )
        self._clerk = Clerk(self.live, hello, engine.shared.speech, self._outbox.put)

    @property
    def is_answering(self) -> bool:
        return self.live.is_answering or bool(self._outbox.unread_bytes)

    async def run(self, new_token: str | None) -> None:
        session, reply_audio = self.live.session, AudioFormat(self._engine.shared.reply_rate, 1, "s16le")
        limits = replace(LIMITS, clients=self._engine.settings.max_clients)
        facts = self._engine.provider, limits, self._engine.capabilities.providers, replace(session.state, frame=0)
        self._outbox.put(Welcome(protocol.VERSION, session.name, reply_audio, *facts, 0, self.live.rank, new_token))
        log.info("Session %s began, from %s", session.name, self.channel.caller.peer)
        duties = self._outbox.write, self._clerk.measure_clock, self._watch, self._beat
        tasks = [asyncio.create_task(each()) for each in duties]
        try:
            with closing(self.live), suppress(Closed):
                while True:
                    self._waiting_since = time.perf_counter()
                    arrivals, self._waiting_since = await self.channel.take(BATCH), None
                    await self._read(arrivals)
        finally:
            for task in tasks:
                task.cancel()
            log.info("Session %s ended, with %d samples lost", session.name, session.lost_samples)

    async def _read(self, arrivals: list[Arrival]) -> None:
        began_s = time.perf_counter()
        for _ in self._clerk.handle(arrivals, self.channel.round_trip_us):
            if (now_s := time.perf_counter()) - began_s > LONGEST_BUSY_S or self.live.session.is_behind:
                await asyncio.sleep(self._charge(now_s - began_s))  # or the ticks, and other clients, would starve
                await self.live.catch_up()
                began_s = time.perf_counter()
        if wait_s := self._charge(time.perf_counter() - began_s):
            await asyncio.sleep(wait_s)
        if len(arrivals) == BATCH:
            await asyncio.sleep(0)
        elif self._engine.is_crowded and self._clerk.may_rest:
            self.channel.rest(REST_S)

    def _charge(self, busy_s: float) -> float:
        return self._loop_time.spend(time.perf_counter(), busy_s) if self._engine.sessions > 1 else 0

    async def _watch(self) -> None:
        """Drop a client that sends nothing and answers no ping. Any message is a sign of life."""
        with suppress(Closed):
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
