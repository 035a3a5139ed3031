"""`holovoice listen`."""

import argparse
from dataclasses import dataclass

from rich.console import Console
from rich.live import Live
from rich.text import Text

from holovoice.cli._shared import describe, one_example_each, settings_from
from holovoice.runtime._events import Command, Event, Rejected, Speech
from holovoice.runtime._handlers import Handlers
from holovoice.runtime._jobs import load_vocabulary
from holovoice.runtime._listen import listen_forever

_METER_WIDTH, _METER_DB = 30, 72
_SILENT_DB, _CLIPPING_DB = -90, -0.1
_FALL_DB = 0.5  # for each reading, so that the eye can follow the peaks


@dataclass
class _Meter:
    level_db: float = -100
    is_muted: bool = False
    hears_speech: bool = False

    def __rich__(self) -> Text:
        filled = round(_METER_WIDTH * min(1, max(0, 1 + self.level_db / _METER_DB)))
        bar = ("#" * filled, "green" if self.hears_speech else "cyan"), ("-" * (_METER_WIDTH - filled), "dim")
        return Text.assemble("input ", *bar, f" {self.level_db:4.0f} dB  {self._state()}")

    def _state(self) -> str:
        if self.is_muted:
            return "replying (see --headphones)"
        if self.level_db > _CLIPPING_DB:
            return "clipping: turn the input down"
        if self.level_db < _SILENT_DB:
            return "no signal: muted? (see --device)"
        return "hearing speech" if self.hears_speech else "listening"


def listen(args: argparse.Namespace) -> None:
    settings = settings_from(args)
    vocabulary = load_vocabulary(settings)
    console, meter = Console(highlight=False, markup=False, emoji=False, soft_wrap=True), _Meter()
    live = Live(meter, console=console, refresh_per_second=12, transient=True)
    has_begun = False

    def on_event(event: Event) -> None:
        if isinstance(event, Speech):
            meter.hears_speech = event.active
        elif line := describe(event):
            console.print(line, style={Command: "bold green", Rejected: "yellow"}.get(type(event)))

    def on_level(level_db: float | None) -> None:
        nonlocal has_begun
        if not has_begun:
            has_begun = True
            hints = ", ".join(map(repr, list(one_example_each(vocabulary).values())[:5]))
            console.print(f"Say, for example: {hints}. Ctrl-C stops.")
            live.start()
        meter.is_muted = level_db is None
        meter.level_db = max(-100 if level_db is None else level_db, meter.level_db - _FALL_DB)

    try:
        listen_forever(settings, vocabulary, Handlers(), on_event, on_level)
    finally:
        live.stop()
