"""Walk a vocabulary's network: piece by piece for the search, and whole to find a sentence's meaning."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from holovoice.commands.definition._effects import Effect
from holovoice.commands.grammar._network import APART, GAP, OWED, Arc, Node
from holovoice.commands.language._symbols import ScanState, Symbol, scan, written
from holovoice.sync.scheduler._slicing import may_pause

MAX_SEPARATORS = 5  # in a row, so that a decoder cannot loop on punctuation
FREE_SYMBOL_COST = 0.001  # so that free text takes no word that the sentence can, and every word that it tolerates
MAX_CACHED_STEPS = 200_000  # about 20 MB

_Stack = tuple[Node, ...]


class _Thread(NamedTuple):
    """One position in the network that the text so far can have reached, with its stack of calls."""

    unread: str  # the rest of the arc that leads to `node`
    node: Node
    stack: _Stack
    border: int
    next_border: int = 0  # in force once the arc is read


class _History(NamedTuple):
    """The cost and the effects of the path by which a thread reached its position."""

    cost: float = 0
    effects: tuple[Effect, ...] = ()


_Threads = dict[_Thread, _History]


class Parse(NamedTuple):
    """The best path of a whole sentence through the network."""

    effects: tuple[Effect, ...]
    can_go_on: bool


def _close(seeds: Iterable[tuple[_Thread, _History]], names: Mapping[str, Node], at: int = 0) -> _Threads:
    """Follow every link, keeping each thread's cheapest history, and of equals the first. `at` counts symbols."""
    threads: _Threads = {}
    todo = list(seeds)[::-1]
    while todo:
        thread, history = todo.pop()
        if thread in threads and threads[thread].cost <= history.cost:
            continue
        threads[thread] = history
        unread, node, stack, border, _ = thread
        if unread:
            continue
        if node.is_end and stack:
            todo.append((_Thread("", stack[-1], stack[:-1], border), history))
        for link in reversed(node.links):
            effect = (link.effect[0], at) if link.effect and link.effect[0] in ("open", "close") else link.effect
            after = _History(history.cost + link.cost, history.effects + ((effect,) if effect else ()))
            target, callers = (link.call, (*stack, link.target)) if link.call else (link.target, stack)
            todo.append((_Thread("", target, callers, border | link.border), after))
        if node.scene is not None and node.scene in names:
            todo.append((_Thread("", names[node.scene], stack, border), history))
    return threads


def _read(threads: _Threads, symbol: Symbol) -> Iterator[tuple[_Thread, _History]]:
    for (unread, node, stack, border, next_border), history in threads.items():
        if border & APART and not symbol.separated:
            continue
        if node.free and not unread:
            yield _Thread("", node.free, stack, 0), history._replace(cost=history.cost + FREE_SYMBOL_COST)
        if symbol.between_digits and symbol.separated != bool(border & GAP):
            continue
        if unread:
            if unread[0] == symbol.char:
                yield _enter(unread[1:], node, stack, next_border), history
            continue
        arcs: list[Arc] = node.arcs.get(symbol.char, [])
        for arc in arcs + node.asides.get(symbol.char, []) if node.asides else arcs:
            if symbol.separated or not arc.border & APART:
                after = arc.border if arc.target else arc.border | border & OWED
                cost = history._replace(cost=history.cost + arc.cost) if arc.cost else history
                yield _enter(arc.spelling[1:], arc.target or node, stack, after), cost


def _enter(unread: str, node: Node, stack: _Stack, next_border: int) -> _Thread:
    if not unread:
        return _Thread("", node, stack, next_border)
    return _Thread(unread.lstrip(" "), node, stack, GAP if unread[0] == " " else 0, next_border)


def _is_complete(thread: _Thread) -> bool:
    return thread.node.is_end and not (thread.unread or thread.stack or thread.border & OWED)


def _can_go_on(threads: _Threads) -> bool:
    """By a further word of a command: not by an aside, an added article, or a longer spelling of the last word."""
    reached = {(thread.node, thread.stack) for thread in threads if not thread.unread}
    return any(
        (node, stack) not in reached if unread else node.arcs or node.free
        for unread, node, stack, border, next_border in threads
        if not (border & OWED or next_border & (OWED | GAP))
    )


def _precedence(history: _History) -> tuple[float, list[int]]:
    """Of equal matches, the first vocabulary's wins, and in that the first in the file."""
    return history.cost, [number for kind, number in history.effects if kind in ("layer", "block")]


class DfaState:
    """A state of the deterministic automaton: the set of threads that a text reaches."""

    __slots__ = ("is_complete", "steps", "threads")

    def __init__(self, threads: _Threads) -> None:
        self.threads = threads
        self.is_complete = any(map(_is_complete, threads))
        self.steps: dict[Symbol, DfaState | None] = {}

    def expects(self, encoded: bytes) -> bool:
        """Whether a character that can come next begins with these UTF-8 bytes."""
        chars = (char for t in self.threads for char in (t.unread[:1] or t.node.arcs))
        return any(char.encode().startswith(encoded) for char in chars) or any(t.node.free for t in self.threads)


class AutomatonCursor(NamedTuple):
    """How far a piece of text has come in the automaton."""

    state: DfaState
    context: ScanState
    symbols: str  # all that was read


class Automaton:
    """Walks a network as a deterministic automaton whose states are made on demand, so no sentence is ever listed."""

    def __init__(self, entry: Node, names: Mapping[str, Node]) -> None:
        self._names = names
        self._first = _close([(_Thread("", entry, (), OWED), _History())], names)
        self._forget()

    def start(self) -> AutomatonCursor:
        if self._cached > MAX_CACHED_STEPS:
            self._forget()
        return AutomatonCursor(self._start, ScanState(), "")

    def advance(self, cursor: AutomatonCursor, text: str) -> AutomatonCursor | None:
        context, symbols = scan(cursor.context, text)
        if len(context.separators) > MAX_SEPARATORS:
            return None
        state = cursor.state
        for symbol in symbols:
            if symbol not in state.steps:
                threads = _close(_read(state.threads, symbol), self._names)
                state.steps[symbol] = DfaState(dict.fromkeys(threads, _History())) if threads else None
                self._cached += 1 + len(threads)
            if (following := state.steps[symbol]) is None:
                return None
            state = following
        return AutomatonCursor(state, context, cursor.symbols + written(symbols))

    def read(self, text: str) -> Parse | None:
        threads = self._first
        for at, symbol in enumerate(scan(ScanState(), text)[1], 1):
            may_pause()
            if not (threads := _close(_read(threads, symbol), self._names, at)):
                return None
        complete = [history for thread, history in threads.items() if _is_complete(thread)]
        if not complete:
            return None
        best = min(complete, key=_precedence)
        return Parse(best.effects, _can_go_on(threads))

    def _forget(self) -> None:
        self._start = DfaState(self._first)
        self._cached = 0
