"""`Assistant`, the Python API for running a vocabulary with handlers of one's own."""

import inspect
import os
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import Any, TypeVar

from holovoice._errors import HoloVoiceError
from holovoice.holo_bridge.server._serve import serve_forever, serving
from holovoice.runtime._audio_setup import load_audio_setup
from holovoice.runtime._settings import SETTING_FIELDS, SettingField, load_settings
from holovoice.runtime.drivers._listen import listen_forever
from holovoice.runtime.drivers._replay import Replay
from holovoice.runtime.engine._handlers import Handler, HandlerRunner, UnmatchedHandler
from holovoice.runtime.inference._setup import load_vocabulary, prepare_inference
from holovoice.runtime.messages._events import Command, Error, Event
from holovoice.runtime.recording._reader import RecordingReader, find_recordings

_HandlerT = TypeVar("_HandlerT", bound=Handler)
_UnmatchedHandlerT = TypeVar("_UnmatchedHandlerT", bound=UnmatchedHandler)
_ConstructorT = TypeVar("_ConstructorT", bound=Callable[..., None])

_SettingValue = str | os.PathLike[str] | float | bool | None


def _document_settings(constructor: _ConstructorT) -> _ConstructorT:
    """Spell `**settings` out in the constructor's signature and docstring, for `help()` and interactive completion."""
    signature = inspect.signature(constructor)
    parameters = {name: each for name, each in signature.parameters.items() if each.kind is not each.VAR_KEYWORD}
    lines = [inspect.getdoc(constructor) or "", ""]
    for name, field in SETTING_FIELDS.items():
        parameter = inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=_argument_type(field) | None
        )
        parameters.setdefault(name, parameter)
        lines.append(f"{name}: {field.description}")
    constructor.__signature__ = signature.replace(parameters=list(parameters.values()))  # type: ignore[attr-defined]
    constructor.__doc__ = "\n".join(lines)
    return constructor


def _argument_type(field: SettingField) -> Any:
    return field.value_type if field.setting.path == "never" else str | os.PathLike[str]


class Assistant:
    """A voice assistant: a vocabulary, the handlers of its intents, and the settings to run them with."""

    @_document_settings
    def __init__(
        self,
        commands: str | os.PathLike[str] | None = None,
        *,
        config: str | os.PathLike[str] | None = None,
        **settings: _SettingValue,
    ) -> None:
        """Load the vocabulary `commands`. Every setting is an argument, and overrides the TOML file `config`.

        None leaves a setting as it is. An unknown name or a wrong value raises `HoloVoiceError`.
        """
        self._settings = load_settings(config, commands=commands, **settings)
        self._vocabulary = load_vocabulary(self._settings)
        load_audio_setup(self._settings, self._vocabulary)  # so that a bad profile or wake word fails here
        self._handlers = HandlerRunner()
        self._replay: Replay | None = None

    def on(self, intent: str) -> Callable[[_HandlerT], _HandlerT]:
        """Register an intent's handler. It returns the reply, "" for silence, or None for the vocabulary's."""
        if intent not in self._vocabulary.intents:
            raise HoloVoiceError(f"there is no intent {intent!r}; there are: {', '.join(self._vocabulary.intents)}")

        def register(handler: _HandlerT) -> _HandlerT:
            if intent in self._handlers.by_intent:
                raise HoloVoiceError(f"{intent!r} has a handler already")
            self._handlers.by_intent[intent] = handler
            return handler

        return register

    def on_unmatched(self, handler: _UnmatchedHandlerT) -> _UnmatchedHandlerT:
        """Register the handler of speech that fired nothing. It returns an `Intent`, a reply, or None to pass."""
        if self._handlers.unmatched:
            raise HoloVoiceError("unmatched speech has a handler already")
        self._handlers.unmatched = handler
        return handler

    def serve(
        self, *, host: str | None = None, port: int | None = None, token: str | None = None, lan: bool | None = None
    ) -> None:
        """Print the address, and serve headsets until Ctrl-C."""
        settings = self._settings.with_values(host=host, port=port, token=token, lan=lan)
        serve_forever(settings, self._vocabulary, self._handlers)

    def serving(
        self, *, host: str | None = None, port: int | None = None, token: str | None = None, lan: bool | None = None
    ) -> AbstractAsyncContextManager[str]:
        """Serve headsets on the running event loop for the length of an `async with`, which gets the address."""
        settings = self._settings.with_values(host=host, port=port, token=token, lan=lan)
        return serving(settings, self._vocabulary, self._handlers)

    def listen(
        self, *, device: str | int | None = None, output_device: str | int | None = None, source: str | None = None
    ) -> None:
        """Use this computer's microphone and speakers until Ctrl-C."""
        settings = self._settings.with_values(device=device, output_device=output_device, source=source)
        listen_forever(settings, self._vocabulary, self._handlers, lambda event: None)

    def replay(self, audio: str | os.PathLike[str]) -> list[Command]:
        """Run a recording through a fresh session and the handlers, and return its commands, or raise if one fails."""
        if self._replay is None:
            setup = prepare_inference(self._settings, self._vocabulary, speaks=False)
            self._replay = Replay(setup, self._vocabulary, self._handlers)
        events: list[Event] = []
        if Path(audio).is_dir():
            for recording in map(RecordingReader, find_recordings(audio)):
                audio_setup = recording.audio_setup(self._replay.session_config.audio_setup)
                events.extend(self._replay.recording(recording, audio_setup))
        else:
            events.extend(self._replay.file(audio))
        if errors := [event.message for event in events if isinstance(event, Error)]:
            raise HoloVoiceError(f"{audio}: {'; '.join(errors)}")
        return [event for event in events if isinstance(event, Command)]
