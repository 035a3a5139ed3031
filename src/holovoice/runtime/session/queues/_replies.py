"""One session's spoken replies: queued, synthesised a clause at a time, and paced to playback."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from msgspec import structs

from holovoice._position import Position
from holovoice.runtime.messages._events import Error, Event, ReplyAudio, ReplyEnd, ReplyStart
from holovoice.runtime.messages._observer import SessionObserver
from holovoice.runtime.messages._requests import Id
from holovoice.runtime.session.queues._jobs import JobKind, JobQueue
from holovoice.runtime.session.queues._synthesis import ClauseSynthesis
from holovoice.tts._cache import SpeechCache
from holovoice.tts._clauses import clauses

MAX_TEXT_CHARS = 4000
MAX_QUEUED = 64
MAX_PREPARED = 20
LEAD_S = 0.25  # of audio sent ahead of playback
SMALLEST_CHUNK_S = 0.05
SYNTHESIS_AHEAD_S = 3.0


@dataclass
class _Reply:
    start: ReplyStart
    unmade: deque[str]
    anchors: frozenset[Id]
    made: deque[ClauseSynthesis] = field(default_factory=deque)
    taken: int = 0  # bytes of the first of `made`
    sent: int = 0  # samples
    is_announced: bool = False
    is_begun: bool = False


class ReplyQueue:
    def __init__(
        self,
        desk: JobQueue,
        cache: SpeechCache,
        rate: int,
        emit: Callable[[Event], None],
        observer: SessionObserver | None = None,
    ) -> None:
        """With a rate of zero, replies are announced but not synthesised."""
        self._desk, self._cache, self._rate, self._emit = desk, cache, rate, emit
        self._observer = observer or SessionObserver()
        self._queue: deque[_Reply] = deque()
        self._count = 0
        self._prepared: list[ClauseSynthesis] = []
        self._expected: ClauseSynthesis | None = None
        self._plays_until_s = float("-inf")

    @property
    def is_idle(self) -> bool:
        return not self._queue

    @property
    def can_begin(self) -> bool:
        """Whether a reply's first sound is ready and unsent."""
        return bool(self._queue and not (reply := self._queue[0]).sent and reply.made and reply.made[0].pcm)

    @property
    def is_sounding(self) -> bool:
        return bool(self._queue and self._queue[0].sent)

    def expect(self, text: str, utterance: int) -> None:
        """Begin on a reply that will probably be wanted."""
        for first in clauses(text)[: 1 if self._rate else 0]:
            if self._expected is None or self._expected.clause != first:
                if self._expected:
                    self._expected.cancel()
                self._expected = ClauseSynthesis(first, self._desk, self._cache)
                if self._expected.job:
                    self._observer.on_reply_anticipated(utterance, self._expected.job)

    def say(
        self,
        text: str,
        *,
        utterance: int | None = None,
        id: str | int | None = None,
        replace: bool = False,
        position: Position | None = None,
        anchors: frozenset[Id] = frozenset(),
        joins: bool = False,
    ) -> None:
        """One that `joins` continues an answer, and shares its place in the queue until it is announced."""
        if len(text) > MAX_TEXT_CHARS:
            self._emit(Error("too_large", f"a reply has {len(text)} characters; the limit is {MAX_TEXT_CHARS}"))
            return
        if replace:
            self._finish(interrupted=True)
        if joins and self._queue and (last := self._queue[-1]).start.utterance == utterance and not last.is_announced:
            last.start = structs.replace(last.start, text=f"{last.start.text} {text}")
            last.unmade += clauses(text) if self._rate else ()
            return
        if len(self._queue) >= MAX_QUEUED:
            self._emit(Error("queue_full", f"{MAX_QUEUED} replies are waiting already, so this one is not spoken"))
            return
        self._count += 1
        reply = _Reply(
            ReplyStart(self._count, text, utterance, id, position), deque(clauses(text) if self._rate else ()), anchors
        )
        self._queue.insert(0 if replace else len(self._queue), reply)
        self._synthesise()

    def prepare(self, texts: list[str]) -> None:
        """Synthesise these in spare time, in place of any that still wait for it."""
        for synthesis in self._prepared if texts else ():
            synthesis.cancel()
        if wanted := list(dict.fromkeys(each for text in texts for each in clauses(text)))[
            : MAX_PREPARED * bool(self._rate)
        ]:
            made = (ClauseSynthesis(clause, self._desk, self._cache, JobKind.PREPARATION) for clause in wanted)
            self._prepared = [each for each in made if each.job]

    def forget(self, anchor: Id) -> None:
        self._drop(lambda reply: anchor in reply.anchors)

    def drop_answer_to(self, utterance: int) -> None:
        self._drop(lambda reply: reply.start.utterance == utterance)

    def hush(self) -> None:
        while self._queue:
            self._finish(interrupted=True)

    def tick(self, now_s: float) -> None:
        while self._queue:
            reply = self._queue[0]
            if not reply.is_announced:
                reply.is_announced = True
                self._emit(reply.start)
            self._synthesise()
            self._send(reply, now_s)
            if reply.made and reply.made[0].error:
                self._emit(Error("speech_failed", str(reply.made[0].error)))
                self._finish(interrupted=True)
            elif reply.made or reply.unmade or now_s < self._plays_until_s:
                return
            else:
                self._finish(interrupted=False)

    def _drop(self, is_unwanted: Callable[[_Reply], bool]) -> None:
        playing = self._queue[0] if self._queue else None
        self._queue = deque(each for each in self._queue if each is playing or not is_unwanted(each))
        if playing and is_unwanted(playing):
            self._finish(interrupted=True)

    def _synthesise(self) -> None:
        reply = self._queue[0]
        while reply.unmade and all(each.is_done for each in reply.made):
            if sum(len(each.pcm) for each in reply.made) - reply.taken > 2 * self._rate * SYNTHESIS_AHEAD_S:
                return
            clause = reply.unmade.popleft()
            if self._expected and self._expected.clause == clause and not self._expected.error:
                reply.made.append(self._expected)
                self._expected = None
            else:
                reply.made.append(ClauseSynthesis(clause, self._desk, self._cache))
            if not reply.is_begun and reply.start.utterance:
                self._observer.on_reply_synthesis(reply.start.utterance, reply.made[0].job)
            reply.is_begun = True

    def _send(self, reply: _Reply, now_s: float) -> None:
        room_s = LEAD_S - max(0, self._plays_until_s - now_s)
        room, pcm = 2 * int(room_s * self._rate) if room_s >= SMALLEST_CHUNK_S else 0, b""
        while reply.made and not (first := reply.made[0]).error:
            part = first.pcm[reply.taken : reply.taken + room - len(pcm)]
            pcm, reply.taken = pcm + part, reply.taken + len(part)
            if not first.is_done or reply.taken < len(first.pcm):
                break
            reply.made.popleft()
            reply.taken = 0
        if pcm:
            self._emit(ReplyAudio(reply.start.reply, reply.sent, pcm))
            reply.sent += len(pcm) // 2
            self._plays_until_s = max(now_s, self._plays_until_s) + len(pcm) / 2 / self._rate

    def _finish(self, *, interrupted: bool) -> None:
        if not self._queue:
            return
        reply = self._queue.popleft()
        for synthesis in reply.made:
            synthesis.cancel()
        self._plays_until_s = float("-inf")
        if reply.is_announced:
            self._emit(ReplyEnd(reply.start.reply, interrupted))
