"""A wearer and a headset. On each frame it sends what was captured, and applies what has arrived."""

import asyncio
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from holovoice._arrays import Floats, to_pcm
from holovoice._errors import HoloVoiceError
from holovoice.holo_bridge._client import Client, JsonEvent
from holovoice.simulator._clips import ClipAudio, ClipSource, Meaning
from holovoice.simulator._sleep import sleep_until

LEAD_IN_S = 1.0  # while the clocks lock
PAUSE_S = 0.5  # after the last sign of life from the server
PATIENCE_S = 30
ROOM_TONE = 1e-4
# A clip begins at a seeded place in a stretch this long, which is a whole number of the VAD's windows. So the
# server hears the same in every run, however long the answer before it took.
GRID_S = 0.16


@dataclass
class SimulatedTurn:
    source: ClipSource
    commands: list[Meaning] = field(default_factory=list)

    @property
    def is_right(self) -> bool:
        return self.commands == self.source.expected


class SimulatedHeadset:
    def __init__(self, client: Client, like: ClipAudio, frame_rate: float, round_trip_s: float, seed: str) -> None:
        self._client, self._frame_rate, self._round_trip_s = client, frame_rate, round_trip_s
        self._rate, self._channels, self._rng = like.rate, like.samples.shape[1], random.Random(seed)
        self._tone = np.random.default_rng(0).normal(0, ROOM_TONE, (like.rate, self._channels)).astype(np.float32)
        self._unsent: Floats = self._tone[:0]
        self._arrived: list[JsonEvent] = []
        self._under_way: set[tuple[str, int]] = set()  # utterances and replies
        self._frame = self._index = 0
        self._zero_s = self._last_event_s = time.perf_counter() + self._rng.random() / frame_rate
        self._turn: SimulatedTurn | None = None

    async def perform(
        self, script: Sequence[tuple[ClipSource, ClipAudio]], on_turn: Callable[[SimulatedTurn], None]
    ) -> None:
        listener = asyncio.create_task(self._listen())
        try:
            while self._index < (LEAD_IN_S + self._round_trip_s) * self._rate:
                await self._update()
            for source, sound in script:
                self._turn = SimulatedTurn(source)
                await self._speak(sound)
                on_turn(self._turn)
        finally:
            listener.cancel()

    async def _speak(self, sound: ClipAudio) -> None:
        grid = round(GRID_S * self._rate)
        lead = np.zeros((-self._index % grid + self._rng.randrange(grid), self._channels), np.float32)
        self._unsent = np.concatenate([lead, sound.samples])
        while len(self._unsent):
            await self._update()
        self._last_event_s = time.perf_counter()
        while (quiet_s := time.perf_counter() - self._last_event_s - self._round_trip_s) < PAUSE_S or self._under_way:
            if quiet_s > PATIENCE_S:
                raise HoloVoiceError(f"the server left an utterance or a reply unfinished for {PATIENCE_S} s")
            await self._update()

    async def _update(self) -> None:
        self._frame += 1
        due_s = self._zero_s + self._frame / self._frame_rate
        await sleep_until(due_s)
        arrived, self._arrived = self._arrived, []
        for event in arrived:
            await self._apply(event)
        count = int(self._frame / self._frame_rate * self._rate) - self._index
        samples = self._tone.take(np.arange(self._index, self._index + count), axis=0, mode="wrap")
        voice, self._unsent = self._unsent[:count], self._unsent[count:]
        samples[: len(voice)] += voice
        await self._client.send_audio(to_pcm(samples), time_us=round((self._zero_s + self._index / self._rate) * 1e6))
        await self._client.send_frame(self._frame, time_us=round(due_s * 1e6))
        self._index += count

    async def _listen(self) -> None:
        async for event in self._client:
            self._arrived.append(event)

    async def _apply(self, event: JsonEvent) -> None:
        self._last_event_s = time.perf_counter()
        match event:
            case {"type": "speech", "utterance": number, "active": True}:
                self._under_way.add(("utterance", number))
            case {"type": "speech", "utterance": number}:
                self._under_way.discard(("utterance", number))
            case {"type": "reply_start", "reply": number}:
                self._under_way.add(("reply", number))
            case {"type": "reply_end", "reply": number}:
                self._under_way.discard(("reply", number))
            case {"type": "reply_audio", "index": 0}:
                await self._client.playing(event)
            case {"type": "command", "intent": intent, "slots": slots} if self._turn:
                self._turn.commands.append((intent, slots))
                await self._client.applied(event, frame=self._frame)
