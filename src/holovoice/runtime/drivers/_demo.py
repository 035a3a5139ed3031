"""Speaks to the assistant with its own voice, in real time, as a microphone would deliver it."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field

import numpy as np

from holovoice._arrays import Floats, from_pcm
from holovoice._errors import HoloVoiceError
from holovoice.audio.io._devices import Speaker
from holovoice.audio.io._source import AudioChunk
from holovoice.runtime._audio_setup import AudioSetup
from holovoice.runtime.drivers._live import LiveSession
from holovoice.runtime.engine._engine import Engine
from holovoice.runtime.messages._events import Command, Error, Event, Rejected, ReplyAudio, ReplyStart
from holovoice.sync.scheduler._job import iter_parts
from holovoice.tts._speak import speak_clause
from holovoice.tts._voice import PreparedVoice

SCRIPT = (
    "Show me the engine.",
    "Make it bigger.",
    "Rotate the cube ninety degrees.",
    "Move it left twenty centimeters.",
    "What a lovely day for a walk.",
    "Paint the sphere yellow.",
)

_CHUNK_S = 0.01
_TIMEOUT_S = 30
_VOICE_END_DB = 30


@dataclass
class DemoTurn:
    """One sentence of the demo, what came back for it, and how long that took."""

    said: str
    outcome: Command | Rejected | Error | None = None
    reply: str = ""
    reply_pcm: bytearray = field(default_factory=bytearray)
    # From the end of speech to the tick that released each.
    command_ms: float | None = None
    reply_ms: float | None = None


@dataclass(frozen=True)
class DemoScript:
    """The demo's sentences, each with its synthesised 16-bit audio."""

    rate: int
    lines: list[tuple[str, bytes]]


def record(texts: Iterable[str], prepared: PreparedVoice) -> DemoScript:
    voice = prepared.open(steady=True)
    return DemoScript(voice.rate, [(text, b"".join(iter_parts(speak_clause(voice, text)))) for text in texts])


async def perform(engine: Engine, script: DemoScript, speaker: Speaker | None) -> AsyncIterator[DemoTurn]:
    rate = script.rate
    size = int(_CHUNK_S * script.rate)
    turn = DemoTurn("")
    index = 0
    speech_end_s = 0.0

    def on_events(events: Sequence[Event]) -> None:
        elapsed_ms = (time.perf_counter() - speech_end_s) * 1000
        for event in events:
            if isinstance(event, Command | Rejected | Error) and not isinstance(turn.outcome, Command):
                turn.outcome = event
                turn.command_ms = elapsed_ms
            elif isinstance(event, ReplyStart):
                turn.reply = event.text
            elif isinstance(event, ReplyAudio):
                turn.reply_ms = turn.reply_ms or elapsed_ms
                turn.reply_pcm += event.pcm
                if speaker:
                    speaker.play(event.pcm)

    async def capture(samples: Floats) -> None:
        nonlocal index
        for first in range(0, len(samples), size):
            chunk = samples[first : first + size, None]
            await asyncio.sleep(zero_s + (index + len(chunk)) / rate - time.perf_counter())
            await live.hear(AudioChunk(chunk, index, round((zero_s + index / rate) * 1e6)))
            index += len(chunk)

    with closing(LiveSession(engine, rate, 1, on_events, audio_setup=AudioSetup(cancels_echo=False))) as live:
        zero_s = time.perf_counter()
        pause = np.zeros(rate // 4, np.float32)
        for text, pcm in script.lines:
            await capture(pause)
            speech = from_pcm(pcm)
            turn = DemoTurn(text)
            speech_end_s = zero_s + (index + _voice_end(speech, size)) / rate
            if speaker:
                speaker.play(pcm)
            await capture(speech)
            while turn.outcome is None or live.session.is_speaking or not live.session.is_listening_idly:
                if time.perf_counter() > speech_end_s + _TIMEOUT_S:
                    raise HoloVoiceError(f"nothing came back for {text!r} within {_TIMEOUT_S} s")
                await capture(pause)
            yield turn


def _voice_end(speech: Floats, size: int) -> int:
    power = speech[: len(speech) // size * size].reshape(-1, size).var(axis=1)
    return int(np.flatnonzero(power >= power.max() * 10 ** (-_VOICE_END_DB / 10))[-1] + 1) * size
