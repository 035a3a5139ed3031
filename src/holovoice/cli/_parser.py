"""The command line's grammar. Each command names its code, which is imported only when it runs."""

import argparse
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

from holovoice.runtime.messages._priority_class import DEFAULT_CLASS, PRIORITY_CLASSES

_FLAGS: dict[str, dict[str, Any]] = {
    "config": {"metavar": "FILE", "help": "a TOML file of settings; flags override it"},
    "commands": {"metavar": "FILE", "help": "the vocabulary (default: a small mixed-reality one)"},
    "model": {
        "help": "tiny, base or small, with .en for English alone; a folder; or a .pt file (default: base.en or base)"
    },
    "second-opinion": {"metavar": "MODEL", "help": "a larger model, such as small, to ask when the first is unsure"},
    "patience": {"type": float, "metavar": "X", "help": "scales the quiet before a command: 0.5 to 4 (default: 1)"},
    "language": {"metavar": "CODE", "help": "the language spoken (default: the vocabulary's, or en)"},
    "voice": {"help": "a Piper voice's name or .onnx file, 'system', or 'system:NAME'"},
    "provider": {"metavar": "NAME", "help": "auto, cpu, directml, or another of ONNX Runtime's (default: auto)"},
    "threads": {"type": int, "metavar": "N", "help": "threads for inference (default: 1)"},
    "frame-budget": {"type": float, "metavar": "MS", "help": "the most inference in each frame (default: all of it)"},
    "host": {"help": "the address to listen on (default: 127.0.0.1, or all with --lan)"},
    "port": {"type": int, "metavar": "N", "help": "default: 8765; 0 picks a free one"},
    "token": {"help": "the secret that other machines and web pages must give (or set HOLOVOICE_TOKEN)"},
    "lan": {"action": "store_true", "default": None, "help": "let headsets on the local network find it and pair"},
    "certificate": {"metavar": "PEM", "help": "a certificate of your own, for https:// and wss://"},
    "certificate-key": {"metavar": "PEM", "help": "its private key, if that is in another file"},
    "max-clients": {"type": int, "metavar": "N", "help": "the most that may be connected (default: 64)"},
    "max-age": {"type": float, "metavar": "S", "help": "reject a command that is later than this (default: 3)"},
    "pin": {"action": argparse.BooleanOptionalAction, "help": "whether inference keeps to one core (default: yes)"},
    "device": {"help": "the microphone's number, or part of its name"},
    "output-device": {"metavar": "DEVICE", "help": "the speakers' number, or part of their name"},
    "headphones": {"action": "store_true", "default": None, "help": "replies have no echo, so do not look for one"},
    "source": {"metavar": "URL", "help": "hl2ss://HOST, for a HoloLens 2's raw microphones instead of a device"},
    "mics": {"metavar": "FILE", "help": "a JSON list with [x, y, z] in metres for each channel"},
    "profile": {"metavar": "FILE", "help": "from `calibrate`: obey the wearer only"},
    "mode": {"help": "always, push_to_talk or wake_word (default: wake_word if there is one, or always)"},
    "wake-word": {"metavar": "WORD", "help": "what must be said before a command"},
    "barge-in": {"action": argparse.BooleanOptionalAction, "help": "whether speech cuts a reply short (default: yes)"},
    "did-you-mean": {"action": argparse.BooleanOptionalAction, "help": "ask about two close commands (default: yes)"},
    "watch": {"action": "store_true", "default": None, "help": "load the vocabulary again when its file is saved"},
    "chat-url": {"metavar": "URL", "help": "send speech that is no command to this OpenAI-compatible endpoint"},
    "chat-model": {"metavar": "NAME", "help": "the model to ask it for; its key goes in HOLOVOICE_CHAT_KEY"},
    "chat-timeout": {"type": float, "metavar": "S", "help": "the longest wait for its next words (default: 15)"},
    "record": {"metavar": "DIR", "help": "save each session's audio and messages here, for `replay`"},
    "trace": {"metavar": "FILE", "help": "record a trace, for `trace report` and for Perfetto"},
    "trace-words": {"action": "store_true", "default": None, "help": "let traces hold what was said and replied"},
    "otlp": {"metavar": "URL", "help": "send OpenTelemetry spans to this collector, over HTTP"},
    "json": {"action": "store_true", "help": "print one JSON object a line"},
}
_RUN_NUMBERS = (
    ("turns", "N", int, 20, 1, 100_000, "utterances from each headset"),
    ("warmup", "N", int, 2, 0, 1000, "utterances beforehand, which do not count"),
    ("seed", "N", int, 0, 0, 2**64, "sets the order, the pauses and the jitter"),
    ("headsets", "N", int, 1, 1, 64, "how many speak at once"),
    ("frame-rate", "HZ", float, 60, 10, 240, "the headsets' frame rate"),
    ("delay", "MS", float, 0, 0, 2000, "network delay to add, each way"),
    ("jitter", "MS", float, 0, 0, 2000, "up to this much more, at random"),
    ("max-p50", "MS", float, None, 0, 1e6, "fail if the whole answer's median is past this"),
    ("max-p95", "MS", float, None, 0, 1e6, "fail if its 95th percentile is past this"),
    ("min-accuracy", "PERCENT", float, None, 0, 100, "fail if fewer turns are right"),
)
_RECOGNITION = "config model language provider threads"
_SPEAKING = f"{_RECOGNITION} commands voice second-opinion patience"
_HEARING = "mics profile mode wake-word barge-in did-you-mean"
_LIVE = "watch chat-url chat-model chat-timeout record frame-budget max-age pin"
_REACH = "host port token lan certificate certificate-key max-clients"
_TRACING = "trace trace-words otlp"


def _add(group: Any, name: str, run: str, flags: str, summary: str) -> argparse.ArgumentParser:
    # No abbreviations: a later flag would make them ambiguous, and break the scripts that used them.
    verb: argparse.ArgumentParser = group.add_parser(name, help=summary, description=summary, allow_abbrev=False)
    verb.set_defaults(run=run)
    for flag in flags.split():
        verb.add_argument(f"--{flag}", **_FLAGS[flag])
    return verb


def _within(kind: Callable[[str], float], least: float, most: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= (value := kind(text)) <= most:
            raise argparse.ArgumentTypeError(f"must be from {least:g} to {most:g}")
        return value

    return number


def _add_trace(trace: argparse.ArgumentParser) -> None:
    actions = trace.add_subparsers(required=True, metavar="ACTION")
    report = _add(actions, "report", "_trace.report", "json token", "show each stage's time, and blame the slowest")
    report.add_argument("file", metavar="FILE", help="a trace, or a running server's ws:// address")
    report.add_argument("--html", metavar="OUT", help="also write a page with waterfalls and a heat map")
    report.add_argument("--csv", metavar="OUT", help="also write a row for each utterance")

    compare = _add(
        actions, "compare", "_trace.compare", "json token", "fail if B has regressed from A, and name the stage"
    )
    compare.add_argument("before", metavar="A")
    compare.add_argument("after", metavar="B")
    allowed = "the slowing to allow (default: 10)"
    compare.add_argument("--tolerance", type=_within(float, 0, 1000), default=10, metavar="PERCENT", help=allowed)

    dump = _add(actions, "dump", "_trace.dump", "token", "save the last few minutes from a running server")
    dump.add_argument("url", nargs="?", default="ws://127.0.0.1:8765/v1", metavar="URL", help="default: %(default)s")
    dump.add_argument("--output", metavar="FILE", help="default: a name with the time in it")

    flags = f"{_SPEAKING} frame-budget trace-words otlp token json"
    run = _add(actions, "run", "_trace_run.run", flags, "speak to a server as headsets would, and report")
    sources = "recordings, folders of them, or .jsonl labels (default: the vocabulary's sentences, synthesised)"
    run.add_argument("recordings", nargs="*", metavar="AUDIO", help=sources)
    run.add_argument("--say", action="append", default=[], metavar="TEXT", help="synthesise this; may be repeated")
    run.add_argument("--output", default="holovoice-trace", metavar="DIR", help="default: %(default)s")
    run.add_argument("--url", help="use this running server instead of starting one")
    run.add_argument("--etw", action="store_true", help="on Windows, also record with WPR; needs an administrator")
    for flag, unit, kind, default, least, most, meaning in _RUN_NUMBERS:
        meaning += "" if default is None else f" (default: {default})"
        run.add_argument(f"--{flag}", type=_within(kind, least, most), default=default, metavar=unit, help=meaning)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="holovoice",
        description="Offline voice commands and spoken replies for mixed-reality headsets. Start with `demo`.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"holovoice {version('holovoice')}")
    verbs = parser.add_subparsers(required=True, metavar="COMMAND")
    demo = _add(verbs, "demo", "_demo.demo", f"{_SPEAKING} {_TRACING} output-device", "speak a few commands to itself")
    demo.add_argument("--output", metavar="DIR", help="save the replies here instead of playing them")
    serving = f"{_SPEAKING} {_HEARING} {_TRACING} {_LIVE} {_REACH} headphones"
    _add(verbs, "serve", "_serve.serve", serving, "serve headsets over WebSocket")
    listening = f"{_SPEAKING} {_HEARING} {_TRACING} {_LIVE} device source output-device headphones"
    _add(verbs, "listen", "_listen.listen", listening, "use this computer's microphone and speakers")
    replay = _add(verbs, "replay", "_recordings.replay", f"{_SPEAKING} {_HEARING} json", "find commands in recordings")
    replay.add_argument("--replies", metavar="DIR", help="synthesise the replies, and save them here")
    transcribe = _add(
        verbs, "transcribe", "_recordings.transcribe", f"{_RECOGNITION} mics json", "write out recordings"
    )
    files = "WAV, FLAC, Ogg or MP3 files"
    replay.add_argument("audio", nargs="+", metavar="AUDIO", help=f"{files}, or folders from --record")
    transcribe.add_argument("audio", nargs="+", metavar="AUDIO", help=files)
    calibrate = _add(
        verbs, "calibrate", "_calibrate.calibrate", "config device source mics", "learn the wearer's mouth"
    )
    calibrate.add_argument(
        "audio", nargs="*", metavar="AUDIO", help=f"{files}, or folders from --record (default: live)"
    )
    calibrate.add_argument("--output", default="wearer.json", metavar="FILE", help="default: %(default)s")
    calibrate.add_argument("--channels", type=_within(int, 2, 16), metavar="N", help="to open on a sound server")
    _add(verbs, "devices", "_devices.devices", "json", "list the microphones and speakers")
    say = _add(verbs, "say", "_say.say", f"{_RECOGNITION} voice output-device", "speak a text")
    say.add_argument("text", metavar="TEXT")
    say.add_argument("--output", metavar="WAV", help="save the speech instead of playing it")

    actions = verbs.add_parser("commands", help="check a vocabulary").add_subparsers(required=True, metavar="ACTION")
    check = _add(actions, "check", "_commands.check", "config language", "check a vocabulary, and summarise it")
    check.add_argument("file", nargs="?", metavar="FILE", help="default: that of --config, or the built-in one")

    models = _add(verbs, "models", "_models.show", "", "list, prepare or remove models")
    actions = models.add_subparsers(metavar="ACTION")
    _add(actions, "list", "_models.show", "", "list the models in the cache")
    prepare = _add(
        actions,
        "prepare",
        "_models.prepare",
        "config commands model second-opinion language voice",
        "download and build models",
    )
    prepare.add_argument("names", nargs="*", metavar="NAME", help="default: the model and the voice in use")
    remove = _add(actions, "remove", "_models.remove", "", "delete models from the cache")
    remove.add_argument("names", nargs="+", metavar="NAME")
    tokens = _add(verbs, "tokens", "_tokens.show", "", "list, add or revoke the tokens of paired headsets")
    actions = tokens.add_subparsers(metavar="ACTION")
    _add(actions, "list", "_tokens.show", "", "list the tokens' names")
    add = _add(actions, "add", "_tokens.add", "", "make a token, and print it")
    add.add_argument("name", metavar="NAME")
    add.add_argument(
        "--priority",
        choices=PRIORITY_CLASSES,
        default=DEFAULT_CLASS,
        help="its class under load (default: %(default)s)",
    )
    grant = _add(actions, "set", "_tokens.grant", "", "change tokens' class")
    grant.add_argument("names", nargs="+", metavar="NAME")
    grant.add_argument("--priority", choices=PRIORITY_CLASSES, required=True)
    revoke = _add(actions, "revoke", "_tokens.revoke", "", "make tokens worthless, and drop their clients")
    revoke.add_argument("names", nargs="+", metavar="NAME")
    _add_trace(verbs.add_parser("trace", help="find out where the time goes"))
    _add(verbs, "doctor", "_doctor.doctor", f"{_SPEAKING} device output-device", "show what this machine can do")
    return parser
