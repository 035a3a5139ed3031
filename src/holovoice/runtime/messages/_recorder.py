"""The interface through which a session's messages reach a recording."""

from holovoice.runtime.messages._events import Event
from holovoice.runtime.messages._inputs import SessionInput


class SessionRecorder:
    """Is given every message that enters or leaves a session, in order. This base class keeps none of them."""

    def record_input(self, message: SessionInput) -> None:
        pass

    def record_event(self, event: Event) -> None:
        pass

    def record_for_reading(self, client_message: object) -> None:
        """Keep a client's message that plays no part in a replay, such as a marker."""

    def close(self) -> None:
        pass
