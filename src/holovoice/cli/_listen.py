"""`holovoice listen`."""

import argparse
import os
import threading
from contextlib import suppress
from dataclasses import dataclass

from rich.console import Console
from rich.live import Live
from rich.text import Text

from holovoice.cli._shared import describe, readiness, settings_from
from holovoice.commands._vocabulary import Vocabulary
from holovoice.runtime.drivers._listen import MicrophoneButtons, listen_forever
from holovoice.runtime.engine._handlers import HandlerRunner
from holovoice.runtime.inference._setup import load_vocabulary
from holovoice.runtime.messages._events import Command, Event, Level, Rejected, Speech, State

_METER_WIDTH, _METER_DB = 30, 72
_SILENT_DB, _CLIPPING_DB = -90, -0.1
_FALL_DB = 5  # for each reading, so that the eye can follow the peaks


@dataclass
class _Meter:
    level_db: float = -100
    state: State | None = None
    hears_speech: bool = False

    def __rich__(self) -> Text:
        filled = round(_METER_WIDTH * min(1, max(0, 1 + self.level_db / _METER_DB)))
        bar = ("#" * filled, "green" if self.hears_speech else "cyan"), ("-" * (_METER_WIDTH - filled), "dim")
        return Text.assemble("input ", *bar, f" {self.level_db:4.0f} dB  {self._state()}")

    def _state(self) -> str:
        if self.state and not self.state.listening:
            return readiness(self.state)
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
    has_begun, controls = False, MicrophoneButtons()

    def on_event(event: Event) -> None:
        nonlocal has_begun
        if isinstance(event, Speech):
            meter.hears_speech = event.active
        elif isinstance(event, Level):
            meter.level_db = max(event.peak_db, meter.level_db - _FALL_DB)
        elif (line := describe(event)) and has_begun:
            console.print(line, style={Command: "bold green", Rejected: "yellow"}.get(type(event)))
        if isinstance(event, State):
            meter.state = event
            if not has_begun:
                has_begun = True
                console.print(_greeting(vocabulary, event))
                threading.Thread(target=_read_keys, args=(controls,), daemon=True).start()
                live.start()

    try:
        listen_forever(settings, vocabulary, HandlerRunner(), on_event, controls)
    finally:
        live.stop()


def _greeting(vocabulary: Vocabulary, state: State) -> str:
    first = f"{state.wake_word}, " if state.mode == "wake_word" else ""
    hints = ", ".join(repr(first + each) for each in list(vocabulary.examples.values())[:5])
    button = "Enter presses and releases the talk button. " if state.mode == "push_to_talk" else ""
    return f"Say, for example: {hints}. {button}Type m and Enter to mute. Ctrl-C stops."


def _read_keys(controls: MicrophoneButtons) -> None:
    """Unbuffered, since Python cannot exit while a thread holds the lock of `sys.stdin`."""
    with suppress(OSError):
        if hasattr(os, "tcgetpgrp") and os.isatty(0) and os.tcgetpgrp(0) != os.getpgrp():
            return  # reading would stop a background job
        while typed := os.read(0, 256):
            for line in typed.splitlines():
                controls.toggle("muted" if line.strip().lower() == b"m" else "talking")
