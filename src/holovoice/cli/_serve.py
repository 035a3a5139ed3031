"""`holovoice serve`."""

import argparse

from holovoice.cli._shared import settings_from
from holovoice.holo_bridge._server import serve_forever
from holovoice.runtime._handlers import Handlers
from holovoice.runtime._jobs import load_vocabulary


def serve(args: argparse.Namespace) -> None:
    settings = settings_from(args)
    serve_forever(settings, load_vocabulary(settings), Handlers())
