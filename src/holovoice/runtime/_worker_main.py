"""The worker process. It starts as a module, so a user's script needs no `__main__` guard."""

from holovoice.runtime._jobs import Models, Setup
from holovoice.sync._priority import keep_pace, pin
from holovoice.sync._worker_loop import serve_orders


def _open(setup: Setup) -> Models:
    pin(setup.threads)
    keep_pace()
    return Models(setup)


if __name__ == "__main__":
    serve_orders(_open)
