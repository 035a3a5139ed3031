"""What `Session.apply` returns for its driver to carry out."""

from collections.abc import Sequence
from typing import NamedTuple

from holovoice.runtime.messages._calls import Call
from holovoice.runtime.messages._events import Event
from holovoice.sync.worker._messages import CancelJob, SubmitJob

JobOrder = SubmitJob | CancelJob


class StartCall(NamedTuple):
    """An order to run a handler or to ask the chat endpoint. The answer goes back to the session with the ticket."""

    ticket: int
    call: Call


class CancelCall(NamedTuple):
    """Word that the answer to the call with this ticket is no longer wanted."""

    ticket: int


CallOrder = StartCall | CancelCall


class SessionOutput(NamedTuple):
    """All that one message to a session gave rise to. Only a tick gives events and calls."""

    jobs: Sequence[JobOrder] = ()  # for the worker
    events: Sequence[Event] = ()  # for the client
    calls: Sequence[CallOrder] = ()  # to be made after the events are sent, so that a command precedes its handler
