"""The command line's grammar. Each command's code is imported only when it runs."""

import argparse
import io
import logging
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version
from typing import Any

from holovoice._errors import HoloVoiceError

_FLAGS: dict[str, dict[str, Any]] = {
    "config": {"metavar": "FILE", "help": "a TOML file of settings; flags override it"},
    "commands": {"metavar": "FILE", "help": "the vocabulary (default: a small mixed-reality one)"},
    "model": {"help": "tiny, base, small, or a checkpoint's folder (default: base)"},
    "language": {"metavar": "CODE", "help": "the language spoken (default: the vocabulary's, or en)"},
    "voice": {"help": "a Piper voice's name or .onnx file, 'system', or 'system:NAME'"},
    "threads": {"type": int, "metavar": "N", "help": "threads for inference (default: 1)"},
    "frame-budget": {"type": float, "metavar": "MS", "help": "the most inference in each frame (default: all of it)"},
    "host": {"help": "the address to listen on (default: 127.0.0.1); any but loopback needs a token"},
    "port": {"type": int, "metavar": "N", "help": "default: 8765; 0 picks a free one"},
    "token": {"help": "the secret that other machines and web pages must give (or set HOLOVOICE_TOKEN)"},
    "device": {"help": "the microphone's number, or part of its name"},
    "output-device": {"metavar": "DEVICE", "help": "the speakers' number, or part of their name"},
    "headphones": {"action": "store_true", "default": None, "help": "keep listening while a reply plays"},
    "json": {"action": "store_true", "help": "print one JSON object a line"},
}
_RECOGNITION = "config model language threads"


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="holovoice",
        description="Offline voice commands and spoken replies for mixed-reality headsets. Start with `demo`.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"holovoice {version('holovoice')}")
    verbs = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(group: Any, name: str, run: str, flags: str, summary: str) -> argparse.ArgumentParser:
        # No abbreviations: a later flag would make them ambiguous, and break the scripts that used them.
        verb: argparse.ArgumentParser = group.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        verb.set_defaults(run=run)
        for flag in flags.split():
            verb.add_argument(f"--{flag}", **_FLAGS[flag])
        return verb

    speaking = f"{_RECOGNITION} commands voice"
    demo = add(verbs, "demo", "_demo.demo", f"{speaking} output-device", "speak a few commands to itself")
    demo.add_argument("--output", metavar="DIR", help="save the replies here instead of playing them")
    add(verbs, "serve", "_serve.serve", f"{speaking} frame-budget host port token", "serve headsets over WebSocket")
    listening = f"{speaking} frame-budget device output-device headphones"
    add(verbs, "listen", "_listen.listen", listening, "use this computer's microphone and speakers")
    replay = add(verbs, "replay", "_recordings.replay", f"{speaking} json", "find the commands in recordings")
    replay.add_argument("--replies", metavar="DIR", help="synthesise the replies, and save them here")
    transcribe = add(verbs, "transcribe", "_recordings.transcribe", f"{_RECOGNITION} json", "write out recordings")
    for verb in (replay, transcribe):
        verb.add_argument("audio", nargs="+", metavar="AUDIO", help="WAV, FLAC, Ogg or MP3 files")
    say = add(verbs, "say", "_say.say", f"{_RECOGNITION} voice output-device", "speak a text")
    say.add_argument("text", metavar="TEXT")
    say.add_argument("--output", metavar="WAV", help="save the speech instead of playing it")

    actions = verbs.add_parser("commands", help="check a vocabulary").add_subparsers(required=True, metavar="ACTION")
    check = add(actions, "check", "_commands.check", "config language", "check a vocabulary, and summarise it")
    check.add_argument("file", nargs="?", metavar="FILE", help="default: that of --config, or the built-in one")

    models = add(verbs, "models", "_models.show", "", "list, prepare or remove models")
    actions = models.add_subparsers(metavar="ACTION")
    add(actions, "list", "_models.show", "", "list the models in the cache")
    prepare = add(actions, "prepare", "_models.prepare", "config model voice", "download and build models")
    prepare.add_argument("names", nargs="*", metavar="NAME", help="default: the model and the voice in use")
    remove = add(actions, "remove", "_models.remove", "", "delete models from the cache")
    remove.add_argument("names", nargs="+", metavar="NAME")
    add(verbs, "doctor", "_doctor.doctor", f"{speaking} device output-device", "show what this machine can do")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(arguments)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # before NumPy loads: its idle threads would spin
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    log = logging.getLogger("holovoice")
    log.setLevel(logging.INFO)
    log.addHandler(logging.StreamHandler())
    # SIGTERM becomes Ctrl-C, which asyncio turns into an orderly stop. A shell's `&` leaves that ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    module, _, function = args.run.partition(".")
    try:
        status: int | None = getattr(import_module(f"holovoice.cli.{module}"), function)(args)
    except HoloVoiceError as error:
        log.error("error: %s", error)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit fails too
        return 1
    return status or 0
