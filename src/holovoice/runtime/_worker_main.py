"""The worker process. It starts as a module, so a user's script needs no `__main__` guard."""

from holovoice.runtime._jobs import Models, Setup
from holovoice.sync._worker_loop import pin, serve_orders


def _open(setup: Setup) -> Models:
    pin(setup.threads)
    return Models(setup)


if __name__ == "__main__":
    serve_orders(_open)
