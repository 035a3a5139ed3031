"""A finished utterance as events, laid out on tracks in which spans nest, as Perfetto needs."""

from collections.abc import Iterator

from holovoice.trace._events import TraceEvent, instant_event, span, track_name
from holovoice.trace._format import StoredSpan, UtteranceSummary
from holovoice.trace._stages import stage_kind
from holovoice.trace.critical_path._utterance import TracedUtterance

AUDIO_TRACK, TICK_TRACK, HEADSET_TRACK = 1, 2, 3
PREVIEW_TRACKS = 1_000_000  # and up, clear of those of finished utterances


class _Lanes:
    def __init__(self, name: str, pid: int, first: int) -> None:
        self._name, self._pid, self._first = name, pid, first
        self._free_at: list[int] = []

    def take(self, start: int, end: int, events: list[TraceEvent]) -> int:
        lane = next((i for i, free_at in enumerate(self._free_at) if free_at <= start), len(self._free_at))
        if lane == len(self._free_at):
            self._free_at.append(end)
            events.append(track_name(self._name, self._pid, self._first + lane))
        self._free_at[lane] = end
        return self._first + lane


class TrackLayout:
    def __init__(self, pid: int, first_track: int = 0) -> None:
        self._pid = pid
        self._main = _Lanes("critical path", pid, first_track + 1000)
        self._side = _Lanes("off the path", pid, first_track + 100_000)

    def opening(self, title: str) -> list[TraceEvent]:
        names = {AUDIO_TRACK: "audio", TICK_TRACK: "ticks", HEADSET_TRACK: "headset"}
        return [track_name(title, self._pid), *(track_name(name, self._pid, tid) for tid, name in names.items())]

    def utterance(self, turn: TracedUtterance, summary: UtteranceSummary) -> list[TraceEvent]:
        events: list[TraceEvent] = []
        zero, tag = summary.speech_end_us, {"activity": summary.activity}

        def bounds(segment: StoredSpan) -> tuple[int, int]:
            return zero + round(segment.start_ms * 1000), zero + round(segment.end_ms * 1000)

        def draw(segment: StoredSpan, tid: int, is_critical: bool) -> TraceEvent:
            fields = {**tag, "kind": stage_kind(segment.stage), "critical": is_critical, "discarded": segment.discarded}
            name = f"discarded_{segment.stage}" if segment.discarded else segment.stage
            return span(name, "stage", *bounds(segment), self._pid, tid, fields)

        end = zero + round((summary.total_ms or 0) * 1000)
        tid = self._main.take(turn.speech_start, end, events)
        events.append(span("utterance", "utterance", turn.speech_start, end, self._pid, tid, summary))
        events += [draw(segment, tid, True) for segment in summary.path]
        for segment in summary.beside:
            events.append(draw(segment, self._side.take(*bounds(segment), events), False))
        for name, at, of in () if summary.typed else _points(turn):
            if at is not None:
                category = "headset" if name in ("capture", "received", "applied", "playback_start") else "utterance"
                events.append(instant_event(name, category, at, self._pid, tid, {**tag, "of": of}))
        return events


def _points(turn: TracedUtterance) -> Iterator[tuple[str, int | None, str]]:
    yield "speech_start", turn.speech_start, "speech"
    yield "speech_end", turn.summary.speech_end_us, "speech"
    job, voice = turn.deciding_job, turn.voice
    for moment, of in ((job.asked if job else None, "recognition"), (turn.decided, "decision")):
        if moment and (packet := moment.step.packet):
            yield "capture", packet.captured, of
            yield "arrival", packet.arrived, of
    if job:
        yield "queued", job.asked.step.ended, "recognition"
    if turn.decided:
        yield "commit", turn.decided.step.ended, "outcome"
    if voice and voice in turn.jobs:
        yield "queued", voice.asked.step.ended, "reply"
        yield "synthesis_start", voice.slices[0].start if voice.slices else None, "reply"
        yield "first_audio", voice.delivered, "reply"
    elif turn.answered and turn.reply.sent is not None:
        yield "first_audio", turn.answered.ended, "prepared reply"
    for delivery, of, shown in ((turn.outcome, "outcome", "applied"), (turn.reply, "reply", "playback_start")):
        yield "sent", delivery.sent, of
        yield "received", delivery.received, of
        yield shown, delivery.shown, of
