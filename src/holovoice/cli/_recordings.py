"""`holovoice replay` and `holovoice transcribe`."""

import argparse
import json
import logging
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import asdict
from functools import lru_cache
from itertools import count
from pathlib import Path

import msgspec

from holovoice._errors import HoloVoiceError
from holovoice.asr.whisper._engine import prepare_whisper
from holovoice.asr.whisper._model import WhisperModel
from holovoice.asr.whisper._recognizer import WhisperRecognizer
from holovoice.audio.array._geometry import read_mics
from holovoice.audio.io._files import write_wav
from holovoice.cli._shared import describe, make_folder, settings_from
from holovoice.runtime._settings import Settings
from holovoice.runtime.drivers import _transcribe
from holovoice.runtime.drivers._replay import Replay
from holovoice.runtime.engine._handlers import HandlerRunner
from holovoice.runtime.inference._placement import check_provider, place
from holovoice.runtime.inference._setup import load_vocabulary, prepare_inference
from holovoice.runtime.messages._events import Event, ReplyAudio, ReplyEnd
from holovoice.runtime.recording._reader import RecordingReader, find_recordings

log = logging.getLogger(__name__)


def replay(args: argparse.Namespace) -> int:
    settings = settings_from(args)
    folder = make_folder(args.replies) if args.replies else None
    saved = count(1)

    @lru_cache(maxsize=1)
    def driver_for(chosen: Settings) -> Replay:
        vocabulary = load_vocabulary(chosen)
        return Replay(prepare_inference(chosen, vocabulary, speaks=bool(folder)), vocabulary, HandlerRunner())

    if not all(Path(file).is_dir() for file in args.audio):
        driver_for(settings)  # a bad setting is no fault of a file

    def run(file: str) -> None:
        if not Path(file).is_dir():
            show(file, driver := driver_for(settings), driver.file(file))
            return
        for tape in map(RecordingReader, find_recordings(file)):
            driver = driver_for(tape.settings(settings))
            name = file if tape.folder == Path(file) else str(tape.folder)
            show(name, driver, driver.recording(tape, tape.audio_setup(driver.session_config.audio_setup)))

    def show(file: str, driver: Replay, events: Iterable[Event]) -> None:
        audio: defaultdict[int, bytearray] = defaultdict(bytearray)
        has_shown = False
        for event in events:
            if isinstance(event, ReplyAudio):
                audio[event.reply] += event.pcm
            elif args.json:
                _print_json(file, **msgspec.to_builtins(event))
            elif line := describe(event):
                print(f"{file}: {line}")
                has_shown = True
            if folder and isinstance(event, ReplyEnd):
                path = folder / f"{next(saved):03}-{Path(file).stem}.wav"
                write_wav(path, bytes(audio.pop(event.reply, b"")), driver.session_config.reply_rate)
        if not (args.json or has_shown):
            print(f"{file}: no speech")

    return _each_file(args, run, ends=True)


def transcribe(args: argparse.Namespace) -> int:
    settings = settings_from(args)
    language = settings.language or "en"
    check_provider(settings.provider)
    mics = read_mics(Path(settings.mics).expanduser()) if settings.mics else ()
    model = prepare_whisper(settings.model, language)
    placement = place(settings.provider, model, None, settings.threads)
    recognizer = WhisperRecognizer(WhisperModel(model.folder, settings.threads, placement.encoder, placement.decoder))

    def run(file: str) -> None:
        segments: list[_transcribe.TranscribedSegment] = []
        try:
            segments.extend(_transcribe.transcribe(recognizer, file, language, mics))
        except HoloVoiceError:
            if segments and not args.json:  # what came before the damage is still of use
                print(_transcribe.join(segments, language))
            raise
        text = _transcribe.join(segments, language)
        if args.json:
            _print_json(file, text=text, segments=list(map(asdict, segments)))
        else:
            print(f"{file}: {text}" if len(args.audio) > 1 else text)

    return _each_file(args, run, ends=False)


def _each_file(args: argparse.Namespace, run: Callable[[str], None], *, ends: bool) -> int:
    """A bad file is reported, and the rest still run."""
    status = 0
    for file in args.audio:
        try:
            run(file)
        except HoloVoiceError as error:
            status = 1
            log.error("error: %s", error)
            if args.json:
                _print_json(file, type="error", code="bad_file", message=str(error))
        if args.json and ends:
            _print_json(file, type="end")
    return status


def _print_json(file: str, **fields: object) -> None:
    print(json.dumps({"file": file, **fields}))
