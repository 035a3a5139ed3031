"""The calls that a session has asked its driver to make: to a user's handler, or to the chat endpoint."""

from itertools import count

from holovoice.runtime.messages._calls import Call
from holovoice.runtime.messages._events import Command
from holovoice.runtime.messages._outputs import CallOrder, CancelCall, StartCall


class CallQueue:
    """Collects orders to start and cancel calls until the next tick. Each call is known by a number, its ticket."""

    def __init__(self) -> None:
        self._tickets = count(1)
        self._orders: dict[int, CallOrder] = {}

    def __bool__(self) -> bool:
        return bool(self._orders)

    def start(self, call: Call) -> int:
        ticket = next(self._tickets)
        self._orders[ticket] = StartCall(ticket, call)
        return ticket

    def cancel(self, ticket: int) -> None:
        """A command that has fired still reaches its handler."""
        order = self._orders.get(ticket)
        if not (isinstance(order, StartCall) and isinstance(order.call, Command)):
            self._orders[ticket] = CancelCall(ticket)

    def take_orders(self) -> list[CallOrder]:
        orders = list(self._orders.values())
        self._orders.clear()
        return orders
