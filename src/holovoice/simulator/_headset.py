"""A simulated headset and its wearer."""

import asyncio
import random
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from holovoice._arrays import Floats, to_pcm
from holovoice._errors import HoloVoiceError
from holovoice.holo_bridge._client import Client, JsonEvent
from holovoice.simulator._clips import ClipAudio, ClipSource, IntentAndSlots, Playlist
from holovoice.simulator._sleep import sleep_until

LEAD_IN_S = 1.0  # while the clocks lock
PAUSE_S = 0.5  # between the server's last event and the next turn
ANSWER_TIMEOUT_S = 30
ROOM_TONE_RMS = 1e-4
# A clip begins at a seeded place in a stretch this long, which is a whole number of the VAD's windows. So the
# server hears the same in every run, however long the answer before it took.
CLIP_GRID_S = 0.16


@dataclass
class SimulatedTurn:
    """One clip that a simulated headset played, and the commands that the server answered it with."""

    source: ClipSource
    commands: list[IntentAndSlots] = field(default_factory=list)

    @property
    def is_right(self) -> bool:
        return self.commands == self.source.expected


class SimulatedHeadset:
    """Plays clips to a server in real time, as a headset would.

    On each frame it applies the events that have arrived, and sends the audio captured since the frame before.
    """

    def __init__(
        self, client: Client, rate: int, channels: int, frame_rate: float, round_trip_s: float, seed: str
    ) -> None:
        self._client = client
        self._rate = rate
        self._channels = channels
        self._frame_rate = frame_rate
        self._round_trip_s = round_trip_s
        self._rng = random.Random(seed)
        self._room_tone = np.random.default_rng(0).normal(0, ROOM_TONE_RMS, (rate, channels)).astype(np.float32)
        self._unsent: Floats = self._room_tone[:0]
        self._arrived: list[JsonEvent] = []
        self._unfinished: set[tuple[str, int]] = set()  # utterances and replies
        self._frame = 0
        self._samples_sent = 0
        self._start_s = time.perf_counter() + self._rng.random() / frame_rate  # each headset has its own phase
        self._last_event_s = self._start_s
        self._turn: SimulatedTurn | None = None

    async def play(self, playlist: Playlist, on_turn: Callable[[SimulatedTurn], None]) -> None:
        """Play each clip in turn, and call `on_turn` once it has been answered."""
        listener = asyncio.create_task(self._listen())
        try:
            while self._samples_sent < (LEAD_IN_S + self._round_trip_s) * self._rate:
                await self._run_frame()
            for source, audio in playlist:
                self._turn = SimulatedTurn(source)
                await self._speak(audio)
                await self._wait_for_answer()
                on_turn(self._turn)
        finally:
            listener.cancel()

    async def _speak(self, audio: ClipAudio) -> None:
        grid = round(CLIP_GRID_S * self._rate)
        silence = np.zeros((-self._samples_sent % grid + self._rng.randrange(grid), self._channels), np.float32)
        self._unsent = np.concatenate([silence, audio.samples])
        while len(self._unsent):
            await self._run_frame()

    async def _wait_for_answer(self) -> None:
        self._last_event_s = time.perf_counter()
        while True:
            quiet_s = time.perf_counter() - self._last_event_s - self._round_trip_s
            if quiet_s >= PAUSE_S and not self._unfinished:
                return
            if quiet_s > ANSWER_TIMEOUT_S:
                raise HoloVoiceError(f"the server left an utterance or a reply unfinished for {ANSWER_TIMEOUT_S} s")
            await self._run_frame()

    async def _run_frame(self) -> None:
        self._frame += 1
        due_s = self._start_s + self._frame / self._frame_rate
        await sleep_until(due_s)
        arrived = self._arrived
        self._arrived = []
        for event in arrived:
            await self._apply(event)
        await self._send_captured_audio()
        await self._client.send_frame(self._frame, time_us=round(due_s * 1e6))

    async def _send_captured_audio(self) -> None:
        count = int(self._frame / self._frame_rate * self._rate) - self._samples_sent
        samples = self._room_tone.take(np.arange(self._samples_sent, self._samples_sent + count), axis=0, mode="wrap")
        voice = self._unsent[:count]
        self._unsent = self._unsent[count:]
        samples[: len(voice)] += voice
        captured_s = self._start_s + self._samples_sent / self._rate
        await self._client.send_audio(to_pcm(samples), time_us=round(captured_s * 1e6))
        self._samples_sent += count

    async def _listen(self) -> None:
        async for event in self._client:
            self._arrived.append(event)

    async def _apply(self, event: JsonEvent) -> None:
        self._last_event_s = time.perf_counter()
        match event:
            case {"type": "speech", "utterance": number, "active": True}:
                self._unfinished.add(("utterance", number))
            case {"type": "speech", "utterance": number}:
                self._unfinished.discard(("utterance", number))
            case {"type": "reply_start", "reply": number}:
                self._unfinished.add(("reply", number))
            case {"type": "reply_end", "reply": number}:
                self._unfinished.discard(("reply", number))
            case {"type": "reply_audio", "index": 0}:
                await self._client.playing(event)
            case {"type": "command", "intent": intent, "slots": slots} if self._turn:
                self._turn.commands.append((intent, slots))
                await self._client.applied(event, frame=self._frame)
