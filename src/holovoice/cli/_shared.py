"""What several commands need: their settings, and events in words."""

import argparse
from pathlib import Path

from holovoice._errors import HoloVoiceError
from holovoice.runtime._settings import SETTING_NAMES, Settings, load_settings
from holovoice.runtime.messages._events import (
    Command,
    DictationState,
    Error,
    Event,
    Rejected,
    ReplyStart,
    State,
    Transcript,
)


def settings_from(args: argparse.Namespace) -> Settings:
    return load_settings(getattr(args, "config", None), **{name: getattr(args, name, None) for name in SETTING_NAMES})


def make_folder(name: str) -> Path:
    try:
        Path(name).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise HoloVoiceError(f"cannot make the folder {name}: {error.strerror}") from error
    return Path(name)


def meaning(command: Command) -> str:
    return " ".join([command.intent, *(f"{name}={value!r}" for name, value in command.slots.items())])


def readiness(state: State) -> str:
    if state.muted or state.listening:
        return "muted" if state.muted else "listening"
    return f"waiting for {state.wake_word!r}" if state.mode == "wake_word" else "waiting for the talk button"


def describe(event: Event) -> str | None:
    match event:
        case Command():
            whence = f", azimuth {event.direction['azimuth_deg']:.0f}" if event.direction else ""
            return f"command   {event.text!r} -> {meaning(event)} (confidence {event.confidence:.2f}{whence})"
        case Transcript(final=True):
            return f"text      {event.text!r}"
        case DictationState():
            return f"dictation {'begins' if event.active else 'ends'}"
        case State():
            faults = "".join(f"; channel {each.channel} is {each.fault}, and left out" for each in event.left_out)
            return f"state     {readiness(event)}{faults}"
        case Rejected():
            return f"rejected  {event.text!r}: {event.detail} ({event.reason})"
        case ReplyStart():
            return f"reply     {event.text!r}"
        case Error():
            return f"error     {event.message}"
    return None
