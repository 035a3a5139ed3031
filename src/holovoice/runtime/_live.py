"""Drive a session in real time, on an event loop, with the worker doing its jobs."""

import asyncio
import secrets
import time
from collections.abc import Callable
from functools import partial

from holovoice._arrays import Floats
from holovoice.runtime._engine import Engine
from holovoice.runtime._events import Command, Event
from holovoice.runtime._handlers import Outcome
from holovoice.runtime._session import Session
from holovoice.sync._frame_clock import FrameClock
from holovoice.sync._metronome import Metronome
from holovoice.sync._scheduler import Output

PIECE_S = 0.1  # of audio analysed before other sessions and ticks get a turn
RENDERER_SHARE = 0.5  # of each frame, left to a renderer on this machine


class LiveSession:
    def __init__(
        self,
        engine: Engine,
        rate: int,
        channels: int,
        on_events: Callable[[list[Event]], None],
        *,
        frame_rate: float | None = None,
        local_renderer: bool = False,
    ) -> None:
        self.session = Session(secrets.token_hex(8), engine.shared, rate, channels)
        self.clock = FrameClock(time.perf_counter_ns(), frame_rate)
        self._engine, self._on_events, self._local_renderer = engine, on_events, local_renderer
        self._progress = asyncio.Event()
        self._is_open = True
        loop = asyncio.get_running_loop()
        self._metronome = Metronome(self.clock, partial(loop.call_soon_threadsafe, self._tick))

    def close(self) -> None:
        self._is_open = False
        self._metronome.stop()
        self.session.desk.cancel_all()
        self.dispatch()
        self._engine.leave(self)

    async def hear(self, samples: Floats, index: int, time_us: int) -> None:
        """This waits while recognition is behind, which is the back-pressure on a source that is too fast."""
        rate = self.session.rate
        step = int(PIECE_S * rate)
        for first in range(0, len(samples), step):
            while self.session.is_behind:
                self._progress.clear()
                await self._progress.wait()
            self.session.hear(samples[first : first + step], index + first, time_us + round(first * 1e6 / rate))
            self.dispatch()
            await asyncio.sleep(0)

    def dispatch(self) -> None:
        """Start the session's new jobs now, since waiting for a tick would cost up to a frame."""
        self._engine.dispatch(self.session.desk, self._receive)

    def _receive(self, output: Output) -> None:
        self.session.desk.deliver(output)
        self.dispatch()
        self._progress.set()

    def _tick(self) -> None:
        if not self._is_open:
            return
        if (budget_ms := self._engine.settings.frame_budget) is not None:
            self._engine.grant(self, int(budget_ms * 1e6))
        elif self._local_renderer:
            self._engine.grant(self, int(self.clock.tick_period_ns * (1 - RENDERER_SHARE)))
        now_ns = time.perf_counter_ns()
        if events := self.session.tick(self.clock.next_frame(now_ns), now_ns / 1e9):
            self._on_events(events)
        self.dispatch()
        for event in events:
            if isinstance(event, Command) and event.intent in self._engine.handlers.by_intent:
                outcome = asyncio.wrap_future(self._engine.handlers.start(event))
                outcome.add_done_callback(partial(self._answer, event))

    def _answer(self, command: Command, outcome: asyncio.Future[Outcome]) -> None:
        if self._is_open:
            self.session.answer(command, outcome.result())
            self.dispatch()
