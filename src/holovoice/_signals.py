"""Stops the process on SIGTERM in the same orderly way as on Ctrl-C."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def sigterm_as_interrupt() -> Iterator[None]:
    """Within the block, SIGTERM raises SIGINT, which asyncio turns into the cancellation of its main task.

    It does nothing if the application handles or ignores either signal itself, or outside the main thread, where
    Python allows no handler to be set.
    """
    is_main_thread = threading.current_thread() is threading.main_thread()
    has_default_handlers = (
        signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
        and signal.getsignal(signal.SIGINT) == signal.default_int_handler
    )
    if not (is_main_thread and has_default_handlers):
        yield
        return
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
