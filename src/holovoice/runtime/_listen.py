"""Drive a session from this computer's microphone to its speakers."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from functools import partial

import numpy as np

from holovoice._errors import HoloVoiceError
from holovoice.audio._devices import Microphone, Speaker, find_device
from holovoice.commands._vocabulary import Vocabulary
from holovoice.runtime._engine import Engine, running_engine
from holovoice.runtime._events import Event, ReplyAudio, ReplyEnd
from holovoice.runtime._handlers import Handlers
from holovoice.runtime._live import LiveSession
from holovoice.runtime._settings import Settings

STALLED_S = 5.0
ECHO_S = 0.2  # for a reply to die away in the room

log = logging.getLogger(__name__)

OnEvent = Callable[[Event], None]
OnLevel = Callable[[float | None], None]  # the peak in dBFS, or None while the microphone is ignored


def open_speaker(name: str | None, rate: int) -> Speaker | None:
    """A device that was asked for must work. Without one, there may simply be no speakers."""
    try:
        return Speaker(name, rate)
    except HoloVoiceError as error:
        if name:
            raise
        log.warning("Replies will not be played: %s", error)
        return None


def play(speaker: Speaker | None, event: Event) -> None:
    if speaker and isinstance(event, ReplyAudio):
        speaker.play(event.pcm)
    elif speaker and isinstance(event, ReplyEnd) and event.interrupted:
        speaker.discard()


def listen_forever(
    settings: Settings, vocabulary: Vocabulary, handlers: Handlers, on_event: OnEvent, on_level: OnLevel
) -> None:
    """Runs until Ctrl-C, or until the microphone fails."""
    find_device(settings.device, "input")  # before a download that would be of no use without it

    async def run() -> None:
        async with running_engine(settings, vocabulary, handlers) as engine:
            await _listen(engine, on_event, on_level)

    with suppress(KeyboardInterrupt):
        asyncio.run(run())


async def _listen(engine: Engine, on_event: OnEvent, on_level: OnLevel) -> None:
    settings, arrived = engine.settings, asyncio.Event()

    def on_events(events: list[Event]) -> None:
        for event in events:
            play(speaker, event)
            on_event(event)

    with ExitStack() as stack:
        if speaker := open_speaker(settings.output_device, engine.shared.reply_rate):
            stack.enter_context(closing(speaker))
        wake = partial(asyncio.get_running_loop().call_soon_threadsafe, arrived.set)
        microphone = stack.enter_context(closing(Microphone(settings.device, wake)))
        live = stack.enter_context(closing(LiveSession(engine, microphone.rate, microphone.channels, on_events)))
        log.info("Listening to %r at %d Hz", microphone.name, microphone.rate)
        ring, taken, overflows = microphone.ring, 0, 0
        while True:
            try:
                async with asyncio.timeout(STALLED_S):
                    await arrived.wait()
            except TimeoutError:
                raise HoloVoiceError(f"{microphone.name!r} has stopped sending audio; is it unplugged?") from None
            arrived.clear()
            # What is skipped here, the session sees as a gap in the indices.
            start, stop = max(taken, ring.written - ring.capacity + ring.rate), ring.written
            if start > taken or microphone.overflows > overflows:
                log.warning("Audio was lost: %d samples, and %d overflows so far", start - taken, microphone.overflows)
            taken, overflows = stop, microphone.overflows
            # Nothing cancels the echo, so a reply from speakers must not be heard as a command.
            if speaker and not settings.headphones and speaker.seconds_silent() < ECHO_S:
                on_level(None)
            elif stop > start:
                samples = ring.read(start, stop)
                on_level(20 * float(np.log10(max(np.abs(samples).max(), 1e-5))))
                await live.hear(samples, start, ring.time_us(start))
