"""Open questions: what a chat endpoint is told, and how its answer becomes speech. The driver does the sending."""

import re
from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass, field

from holovoice.runtime.messages._events import Error, Event
from holovoice.runtime.messages._requests import Id, Thing
from holovoice.runtime.session.queues._calls import CallQueue, ChatCall
from holovoice.runtime.session.queues._replies import ReplyQueue
from holovoice.runtime.session.scene._references import ResolvedUtterance
from holovoice.runtime.session.scene._scene import Scene
from holovoice.tts._clauses import clauses

PROMPT = (
    "You are a voice assistant in a mixed-reality headset. Answer in one or two short sentences of plain spoken "
    "language, in the language of the question. You cannot act on anything, so never say that you have."
)
REMEMBERED_MESSAGES = 12  # for each anchor
MAX_SCENE_CHARS = 8000
MAX_ANSWER_CHARS = 1500

_UNSPOKEN = re.compile(r"<think>.*?(</think>|$)|[_`]+|(?<!\w)#+(?!\d)|(?<!\d)\*+|\*+(?!\d)", re.DOTALL)


@dataclass
class _Exchange:
    said: ResolvedUtterance
    anchor: Id | None
    ticket: int = 0
    unspoken: str = ""
    spoken: list[str] = field(default_factory=list)


class Chat:
    def __init__(self, scene: Scene, calls: CallQueue, replies: ReplyQueue, emit: Callable[[Event], None]) -> None:
        self._scene, self._calls, self._replies, self._emit = scene, calls, replies, emit
        self._histories: defaultdict[Id | None, deque[dict[str, str]]] = defaultdict(
            lambda: deque(maxlen=REMEMBERED_MESSAGES)
        )
        self._exchange: _Exchange | None = None

    def ask(self, said: ResolvedUtterance) -> None:
        self.stop()
        self._scene.attend(said.target)
        exchange = self._exchange = _Exchange(said, anchor := self._scene.focus)
        system = {"role": "system", "content": "\n".join([PROMPT, *self._describe(anchor, said.target)])}
        messages = [system, *self._histories[anchor], {"role": "user", "content": said.text}]
        exchange.ticket = self._calls.place(ChatCall(messages), lambda part: self._receive(exchange, part))

    def stop(self) -> None:
        """What was said of the answer is remembered."""
        if exchange := self._exchange:
            self._exchange = None
            self._calls.cancel(exchange.ticket)
            turns = {"user": exchange.said.text, "assistant": " ".join(exchange.spoken)} if exchange.spoken else {}
            self._histories[exchange.anchor].extend({"role": role, "content": text} for role, text in turns.items())

    def forget(self, anchor: Id) -> None:
        if self._exchange and self._exchange.anchor == anchor:
            self.stop()
        self._histories.pop(anchor, None)

    def _describe(self, anchor: Id | None, target: Id | None) -> list[str]:
        things = [each for each in self._scene.under(anchor) if each.name or each.context]
        things.sort(key=lambda each: (each.id != target, each.id != anchor))
        lines, room = list[str](), MAX_SCENE_CHARS
        for thing in things:
            if (room := room - len(line := _line(thing, is_target=thing.id == target))) < 0:
                break
            lines.append(line)
        return ["These are near the wearer:", *lines] if lines else []

    def _receive(self, exchange: _Exchange, part: str | Error | None) -> None:
        """None ends the answer."""
        if isinstance(part, Error):
            self._emit(part)
        else:
            exchange.unspoken += part or ""
            self._speak(exchange, is_whole=part is None)
        if part is None and not exchange.spoken:
            self._emit(Error("chat_failed", "the chat endpoint's answer had no words"))
        if not isinstance(part, str) or sum(map(len, exchange.spoken)) > MAX_ANSWER_CHARS:
            self.stop()

    def _speak(self, exchange: _Exchange, *, is_whole: bool) -> None:
        if exchange.unspoken.count("<think>") > exchange.unspoken.count("</think>") and not is_whole:
            return
        text = _UNSPOKEN.sub(" ", exchange.unspoken)
        if len(ready := clauses(text)) < 2 and not is_whole:
            return
        exchange.unspoken = "" if is_whole else ready.pop() + " " * text[-1].isspace()
        anchors = frozenset(() if exchange.anchor is None else [exchange.anchor])
        for clause in ready:
            if sum(map(len, exchange.spoken)) <= MAX_ANSWER_CHARS:
                exchange.spoken.append(clause)
                self._replies.say(clause, utterance=exchange.said.utterance, anchors=anchors, joins=True)


def _line(thing: Thing, *, is_target: bool) -> str:
    name = (thing.name or "This place") + " (the wearer is looking at this)" * is_target
    return " ".join(f"- {name}: {thing.context}".split()) if thing.context else " ".join(f"- {name}".split())
