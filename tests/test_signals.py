import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from holovoice._signals import sigterm_as_interrupt


@pytest.fixture(autouse=True)
def default_handlers():
    sigint = signal.signal(signal.SIGINT, signal.default_int_handler)
    sigterm = signal.signal(signal.SIGTERM, signal.SIG_DFL)
    yield
    signal.signal(signal.SIGINT, sigint)
    signal.signal(signal.SIGTERM, sigterm)


def test_sigterm_interrupts_the_block_and_its_handler_is_then_removed():
    with pytest.raises(KeyboardInterrupt), sigterm_as_interrupt():
        assert callable(signal.getsignal(signal.SIGTERM))  # or the next line would end the test run
        signal.raise_signal(signal.SIGTERM)
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_application_with_a_handler_of_its_own_is_left_alone(number):
    signal.signal(number, lambda *_: None)
    before = signal.getsignal(signal.SIGTERM)
    with sigterm_as_interrupt():
        assert signal.getsignal(signal.SIGTERM) == before
    assert signal.getsignal(signal.SIGTERM) == before


def test_it_does_nothing_outside_the_main_thread():
    def handler_within():
        with sigterm_as_interrupt():
            return signal.getsignal(signal.SIGTERM)

    with ThreadPoolExecutor() as pool:
        assert pool.submit(handler_within).result() == signal.SIG_DFL
