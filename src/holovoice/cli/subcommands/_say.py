"""`holovoice say`: speaks a text, or saves the speech."""

import argparse
from contextlib import closing
from pathlib import Path

from holovoice._errors import HoloVoiceError
from holovoice.audio.io._devices import Speaker
from holovoice.audio.io._files import write_wav
from holovoice.cli.subcommands._common import settings_from_arguments
from holovoice.sync.scheduler._job import iter_parts
from holovoice.tts._clauses import clauses
from holovoice.tts._engines import prepare_voice
from holovoice.tts._speak import speak_clause


def say(args: argparse.Namespace) -> None:
    settings = settings_from_arguments(args)
    texts = clauses(args.text)
    if not texts:
        raise HoloVoiceError("the text has no words to say")
    voice = prepare_voice(settings.voice, settings.language or "en").open(settings.threads)
    chunks = (chunk for text in texts for chunk in iter_parts(speak_clause(voice, text)))
    if args.output:
        write_wav(Path(args.output), b"".join(chunks), voice.rate)
        return
    try:
        speaker = Speaker(settings.output_device, voice.rate)
    except HoloVoiceError as error:
        raise HoloVoiceError(f"{error}. To save the speech instead, pass --output FILE.wav") from error
    with closing(speaker):
        for chunk in chunks:
            speaker.play(chunk)
        speaker.wait()
