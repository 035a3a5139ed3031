"""Do what one client's messages ask."""

import asyncio
import time
from collections.abc import Callable, Iterator
from itertools import count

import numpy as np

from holovoice._errors import HoloVoiceError
from holovoice.holo_bridge import _protocol as protocol
from holovoice.holo_bridge._protocol import LIMITS, AudioPacket, ProtocolError, ServerMessage
from holovoice.holo_bridge._token_bucket import TokenBucket
from holovoice.holo_bridge.transport._interface import ReceivedMessage
from holovoice.runtime.drivers._live import LiveSession
from holovoice.runtime.messages._events import Error
from holovoice.runtime.messages._listening import Listen
from holovoice.runtime.messages._requests import AskHelp, ChangeScene, ChangeVocabulary, Dictate
from holovoice.runtime.recording._format import Passed
from holovoice.runtime.session.queues._synthesis import ClauseSynthesis
from holovoice.trace._clock import now_us
from holovoice.trace._format import UtteranceSummary
from holovoice.trace._stages import stage_kind
from holovoice.tts._cache import SpeechCache

CLOCK_REQUEST_S, FIRST_CLOCK_REQUESTS = 1.0, 8  # the first few come twenty times as often
OPEN_CLOCK_REQUESTS = 16
REAL_TIME_S = 0.25  # more audio than this at once comes from a backlog or a file
SEAM_US = 20_000  # by which two messages' times may disagree, and they still be joined


class MessageDispatcher:
    def __init__(
        self, live: LiveSession, hello: protocol.Hello, speech: SpeechCache, send: Callable[[ServerMessage], None]
    ) -> None:
        self._live, self._tracer, self._hello, self._speech, self._send = live, live.tracer, hello, speech, send
        self._tracer.on_summary = self._send_timing if hello.timings else None
        self._requests = TokenBucket(LIMITS.requests_per_second, LIMITS.request_burst)
        self._clock_requests: dict[int, int] = {}  # when each was sent
        self._sample: ClauseSynthesis | None = None
        self._unheard: list[tuple[AudioPacket, int]] = []  # each follows the one before
        self.heard_s = 0.0  # in the latest batch

    @property
    def may_rest(self) -> bool:
        return 0 < self.heard_s < REAL_TIME_S and self._live.session.is_listening_idly

    def handle(self, arrivals: list[ReceivedMessage], round_trip_us: int) -> Iterator[None]:
        """It yields after each piece of work. Audio that came together is heard as one, after the frames among it."""
        self.heard_s = 0
        for data, arrived in arrivals:
            try:
                if isinstance(data, bytes):
                    if not self._follows(audio := protocol.decode_audio(data, self._hello.audio)):
                        yield from self._hear(round_trip_us)
                    self._unheard.append((audio, arrived))
                elif isinstance(message := protocol.decode_json(data), protocol.Frame):
                    frame, work_us = message.frame, _whole(message.work_us)
                    self._live.note_frame(frame, round(message.time_us), work_us, arrived, round_trip_us)
                    self._live.session.aim(message.aimed)
                else:
                    yield from self._hear(round_trip_us)
                    self._take(message, arrived)
            except ProtocolError as refusal:
                with self._live.step() as session:
                    session.emit(Error(refusal.code, str(refusal)))
            yield
        yield from self._hear(round_trip_us)

    def note_sending(self, event: ServerMessage) -> None:
        if isinstance(event, protocol.ClockRequest):
            self._clock_requests[event.id] = now_us()
            self._clock_requests.pop(event.id - OPEN_CLOCK_REQUESTS, None)
        self._tracer.sent(event)

    async def measure_clock(self) -> None:
        for request in count(1) if self._hello.clock_sync else ():
            self._send(protocol.ClockRequest(request, self._live.next_frame))
            await asyncio.sleep(CLOCK_REQUEST_S / (20 if request < FIRST_CLOCK_REQUESTS else 1))

    def _follows(self, audio: AudioPacket) -> bool:
        if not self._unheard:
            return True
        first, last = self._unheard[0][0], self._unheard[-1][0]
        expected_us = first.time_us + (audio.index - first.index) * 1e6 / self._hello.audio.rate
        return audio.index == last.index + len(last.samples) and abs(audio.time_us - expected_us) < SEAM_US

    def _hear(self, round_trip_us: int) -> Iterator[None]:
        if unheard := self._unheard:
            self._unheard, (first, _), (_, arrived) = [], unheard[0], unheard[-1]
            samples = first.samples if len(unheard) == 1 else np.concatenate([each.samples for each, _ in unheard])
            self.heard_s += len(samples) / self._hello.audio.rate
            yield from self._live.pieces(samples, first.index, first.time_us, arrived, round_trip_us)

    def _take(self, message: protocol.ClientMessage, arrived: int) -> None:
        match message:
            case protocol.Clock(request, time_us, received_us):
                if (sent := self._clock_requests.pop(request, None)) is not None:
                    received_us = time_us if received_us is None else received_us
                    self._tracer.note_exchange(sent, round(received_us), round(time_us), arrived)
            case protocol.Applied(utterance, time_us, received_us, frame):
                self._tracer.note_applied(utterance, _whole(received_us), round(time_us), frame)
            case protocol.Playing(reply, time_us, received_us):
                self._tracer.note_playing(reply, _whole(received_us), round(time_us))
            case ChangeVocabulary():  # these two are slowed, never refused: a client could not go on without one
                with self._live.step() as session:
                    session.change_vocabulary(message)
            case ChangeScene():
                with self._live.step() as session:
                    session.change_scene(message, time.perf_counter())
            case _:
                self._obey(message)

    def _obey(self, request: protocol.ClientMessage) -> None:
        if not self._requests.take(time.perf_counter()):
            raise ProtocolError(
                "rate_limited", f"more than {LIMITS.requests_per_second} requests a second; this is ignored"
            )
        if isinstance(request, protocol.Hello):
            raise ProtocolError("bad_message", "`hello` comes once; reconnect to change it")
        if isinstance(request, protocol.Say | protocol.Hush | protocol.Marker):
            self._live.journal.note(Passed("client", request))
        with self._live.step() as session:
            match request:
                case protocol.Say():
                    cuts_in, position = bool(request.replace), request.position
                    session.say(request.text, request.id, cuts_in=cuts_in, position=position, anchor=request.anchor)
                case protocol.Hush():
                    session.hush()
                case protocol.Text():
                    session.read(request.text)
                case Listen():
                    try:
                        session.listen(request)
                    except HoloVoiceError as error:
                        session.emit(Error("bad_message", str(error)))
                case Dictate():
                    session.dictate(request)
                case AskHelp():
                    session.list_examples()
                case protocol.Marker():
                    self._tracer.note_marker(request.text, _whole(request.time_us))
                case protocol.Synthesize():
                    self._synthesize(request.text)

    def _synthesize(self, text: str) -> None:
        def send(made: ClauseSynthesis) -> None:
            if made.error:
                self._live.session.emit(Error("speech_failed", str(made.error)))
            else:
                self._send(protocol.Synthesized(text, made.pcm, self._live.next_frame))

        if self._sample:
            self._sample.cancel()
        self._sample = ClauseSynthesis(text, self._live.session.desk, self._speech, then=send)

    def _send_timing(self, summary: UtteranceSummary) -> None:
        if summary.is_timed:
            path = (protocol.Stretch(e.stage, stage_kind(e.stage), e.start_ms, e.end_ms) for e in summary.path)
            times = summary.command_ms, summary.applied_ms, summary.reply_ms, summary.playback_ms
            self._send(protocol.Timing(summary.utterance, tuple(path), self._live.next_frame, *times))


def _whole(time_us: float | None) -> int | None:
    return None if time_us is None else round(time_us)
