"""Run a command, and turn how it ends into an exit status."""

import io
import logging
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from holovoice._errors import HoloVoiceError
from holovoice.cli._parser import make_parser


def main(arguments: Sequence[str] | None = None) -> int:
    args = make_parser().parse_args(arguments)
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
