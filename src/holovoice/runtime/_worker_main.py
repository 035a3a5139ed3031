"""The worker process. It starts as a module, so a user's script needs no `__main__` guard."""

from holovoice.runtime._jobs import Models, Setup
from holovoice.sync._priority import keep_pace, pin
from holovoice.sync._worker_loop import serve_orders


def _open(setup: Setup) -> Models:
    keep_pace()
    if (
        setup.pins and setup.threads > 1
    ):  # ONNX Runtime's threads inherit it; with none of those, loading may use every core
        pin(setup.threads)
    models = Models(setup)
    if setup.pins:
        pin(setup.threads)
    return models


if __name__ == "__main__":
    serve_orders(_open)
