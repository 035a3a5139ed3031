"""`holovoice replay` and `holovoice transcribe`."""

import argparse
import json
import logging
from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict
from itertools import count
from pathlib import Path

import msgspec

from holovoice._errors import HoloVoiceError
from holovoice.asr._recognizer import Recognizer
from holovoice.asr._whisper import Whisper
from holovoice.audio._files import write_wav
from holovoice.cli._shared import describe, make_folder, settings_from
from holovoice.runtime import _transcribe
from holovoice.runtime._events import ReplyAudio, ReplyEnd
from holovoice.runtime._handlers import Handlers
from holovoice.runtime._jobs import load_vocabulary, prepare, prepare_whisper
from holovoice.runtime._placement import check_provider, place
from holovoice.runtime._replay import Replay

log = logging.getLogger(__name__)


def replay(args: argparse.Namespace) -> int:
    settings = settings_from(args)
    vocabulary = load_vocabulary(settings)
    folder = make_folder(args.replies) if args.replies else None
    driver = Replay(prepare(settings, vocabulary, speaks=bool(folder)), vocabulary, Handlers())
    saved = count(1)

    def run(file: str) -> None:
        audio: defaultdict[int, bytearray] = defaultdict(bytearray)
        has_shown = False
        for event in driver.file(file):
            if isinstance(event, ReplyAudio):
                audio[event.reply] += event.pcm
            elif args.json:
                _print_json(file, **msgspec.to_builtins(event))
            elif line := describe(event):
                print(f"{file}: {line}")
                has_shown = True
            if folder and isinstance(event, ReplyEnd):
                path = folder / f"{next(saved):03}-{Path(file).stem}.wav"
                write_wav(path, bytes(audio.pop(event.reply, b"")), driver.shared.reply_rate)
        if not (args.json or has_shown):
            print(f"{file}: no speech")

    return _each_file(args, run, ends=True)


def transcribe(args: argparse.Namespace) -> int:
    settings = settings_from(args)
    language = settings.language or "en"
    check_provider(settings.provider)
    model = prepare_whisper(settings.model, language)
    placement = place(settings.provider, model, None, settings.threads)
    recognizer = Recognizer(Whisper(model.folder, settings.threads, placement.encoder, placement.decoder))

    def run(file: str) -> None:
        segments: list[_transcribe.Segment] = []
        try:
            segments.extend(_transcribe.transcribe(recognizer, file, language))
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
