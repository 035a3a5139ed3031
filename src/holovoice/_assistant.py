"""The Python API."""

import os
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import TypeVar

from holovoice._errors import HoloVoiceError
from holovoice.holo_bridge.server._serve import serve_forever, serving
from holovoice.runtime._audio_setup import load_audio_setup
from holovoice.runtime._settings import load_settings
from holovoice.runtime.drivers._listen import listen_forever
from holovoice.runtime.drivers._replay import Replay
from holovoice.runtime.engine._handlers import Handler, HandlerRunner, UnmatchedHandler
from holovoice.runtime.inference._setup import load_vocabulary, prepare_inference
from holovoice.runtime.messages._events import Command, Error
from holovoice.runtime.recording._reader import RecordingReader, find_recordings

_H = TypeVar("_H", bound=Handler)
_U = TypeVar("_U", bound=UnmatchedHandler)


class Assistant:
    """A vocabulary, and the handlers for its intents. Arguments override the TOML file `config`."""

    def __init__(
        self,
        commands: str | os.PathLike[str] | None = None,
        *,
        config: str | os.PathLike[str] | None = None,
        model: str | os.PathLike[str] | None = None,
        voice: str | os.PathLike[str] | None = None,
        language: str | None = None,
        trace: str | os.PathLike[str] | None = None,
        wake_word: str | None = None,
        mics: str | os.PathLike[str] | None = None,
        profile: str | os.PathLike[str] | None = None,
        record: str | os.PathLike[str] | None = None,
        watch: bool | None = None,
        chat_url: str | None = None,
        chat_model: str | None = None,
    ) -> None:
        self._settings = load_settings(
            config, commands=commands, model=model, voice=voice, language=language, trace=trace
        ).with_values(wake_word=wake_word, mics=mics, profile=profile, record=record)
        self._settings = self._settings.with_values(watch=watch, chat_url=chat_url, chat_model=chat_model)
        self._vocabulary = load_vocabulary(self._settings)
        load_audio_setup(self._settings, self._vocabulary)
        self._handlers = HandlerRunner()
        self._replay: Replay | None = None

    def on(self, intent: str) -> Callable[[_H], _H]:
        """Register an intent's handler. It returns the reply, "" for silence, or None for the vocabulary's."""
        if intent not in self._vocabulary.intents:
            raise HoloVoiceError(f"there is no intent {intent!r}; there are: {', '.join(self._vocabulary.intents)}")

        def register(handler: _H) -> _H:
            if intent in self._handlers.by_intent:
                raise HoloVoiceError(f"{intent!r} has a handler already")
            self._handlers.by_intent[intent] = handler
            return handler

        return register

    def on_unmatched(self, handler: _U) -> _U:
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
        if Path(audio).is_dir():
            tapes, audio_setup = map(RecordingReader, find_recordings(audio)), self._replay.session_config.audio_setup
            events = [event for tape in tapes for event in self._replay.recording(tape, tape.audio_setup(audio_setup))]
        else:
            events = list(self._replay.file(audio))
        if errors := [event.message for event in events if isinstance(event, Error)]:
            raise HoloVoiceError(f"{audio}: {'; '.join(errors)}")
        return [event for event in events if isinstance(event, Command)]
