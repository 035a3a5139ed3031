"""Turns a traced utterance into trace events, on tracks whose spans nest, as Perfetto needs."""

from collections.abc import Iterator

from holovoice.trace._events import TraceEvent, instant_event, span_event, track_name_event
from holovoice.trace._format import StoredSpan, UtteranceSummary
from holovoice.trace._stages import stage_kind
from holovoice.trace.critical_path._utterance import TracedUtterance

# The `tid` of each of a session's fixed tracks, and the first of each pool of tracks.
AUDIO_TRACK = 1
TICK_TRACK = 2
HEADSET_TRACK = 3
FIRST_PREVIEW_TRACK = 1_000_000  # for unfinished utterances, clear of the tracks of finished ones
_FIRST_PATH_TRACK = 1000
_FIRST_OFF_PATH_TRACK = 100_000

_HEADSET_INSTANTS = ("capture", "received", "applied", "playback_start")


class _TrackPool:
    """Numbered tracks of one name, on which spans are placed so that none overlaps another."""

    def __init__(self, name: str, pid: int, first_tid: int) -> None:
        self._name = name
        self._pid = pid
        self._first_tid = first_tid
        self._free_at: list[int] = []

    def reserve(self, start: int, end: int, events: list[TraceEvent]) -> int:
        """Return the first track that is free at `start`. A new track's name is added to `events`."""
        for index, free_at in enumerate(self._free_at):
            if free_at <= start:
                self._free_at[index] = end
                return self._first_tid + index
        tid = self._first_tid + len(self._free_at)
        self._free_at.append(end)
        events.append(track_name_event(self._name, self._pid, tid))
        return tid


class TrackLayout:
    """Lays one session's utterances out as trace events, on tracks for the critical path and for what ran beside it."""

    def __init__(self, pid: int, first_track: int = 0) -> None:
        self._pid = pid
        self._path_tracks = _TrackPool("critical path", pid, first_track + _FIRST_PATH_TRACK)
        self._off_path_tracks = _TrackPool("off the path", pid, first_track + _FIRST_OFF_PATH_TRACK)

    def name_events(self, title: str) -> list[TraceEvent]:
        """The events that name the session and its fixed tracks."""
        return [
            track_name_event(title, self._pid),
            track_name_event("audio", self._pid, AUDIO_TRACK),
            track_name_event("ticks", self._pid, TICK_TRACK),
            track_name_event("headset", self._pid, HEADSET_TRACK),
        ]

    def utterance_events(self, traced: TracedUtterance, summary: UtteranceSummary) -> list[TraceEvent]:
        events: list[TraceEvent] = []
        answer_end = _server_time(summary, summary.total_ms or 0)
        tid = self._path_tracks.reserve(traced.speech_start, answer_end, events)
        events.append(span_event("utterance", "utterance", traced.speech_start, answer_end, self._pid, tid, summary))
        for span in summary.path:
            events.append(self._stage_event(summary, span, tid, is_critical=True))
        for span in summary.beside:
            start, end = _bounds(summary, span)
            off_path_tid = self._off_path_tracks.reserve(start, end, events)
            events.append(self._stage_event(summary, span, off_path_tid, is_critical=False))
        if summary.typed:
            return events
        for name, at, subject in _instants(traced):
            if at is not None:
                category = "headset" if name in _HEADSET_INSTANTS else "utterance"
                fields = {"activity": summary.activity, "of": subject}
                events.append(instant_event(name, category, at, self._pid, tid, fields))
        return events

    def _stage_event(self, summary: UtteranceSummary, span: StoredSpan, tid: int, *, is_critical: bool) -> TraceEvent:
        name = f"discarded_{span.stage}" if span.discarded else span.stage
        start, end = _bounds(summary, span)
        fields = {
            "activity": summary.activity,
            "kind": stage_kind(span.stage),
            "critical": is_critical,
            "discarded": span.discarded,
        }
        return span_event(name, "stage", start, end, self._pid, tid, fields)


def _server_time(summary: UtteranceSummary, ms_after_speech: float) -> int:
    return summary.speech_end_us + round(ms_after_speech * 1000)


def _bounds(summary: UtteranceSummary, span: StoredSpan) -> tuple[int, int]:
    return _server_time(summary, span.start_ms), _server_time(summary, span.end_ms)


def _instants(traced: TracedUtterance) -> Iterator[tuple[str, int | None, str]]:
    """Each instant's name, its time if it has come, and what it happened to."""
    yield "speech_start", traced.speech_start, "speech"
    yield "speech_end", traced.summary.speech_end_us, "speech"

    submitted = traced.deciding_job.submitted if traced.deciding_job else None
    for trigger, subject in ((submitted, "recognition"), (traced.decision, "decision")):
        if trigger and (packet := trigger.step.packet):
            yield "capture", packet.captured, subject
            yield "arrival", packet.arrived, subject
    if submitted:
        yield "queued", submitted.step.ended, "recognition"
    if traced.decision:
        yield "commit", traced.decision.step.ended, "outcome"

    synthesis = traced.synthesis_job
    if synthesis and synthesis in traced.jobs:
        yield "queued", synthesis.submitted.step.ended, "reply"
        yield "synthesis_start", synthesis.slices[0].start if synthesis.slices else None, "reply"
        yield "first_audio", synthesis.delivered, "reply"
    elif traced.answer_step and traced.reply.sent is not None:
        yield "first_audio", traced.answer_step.ended, "prepared reply"

    yield "sent", traced.outcome.sent, "outcome"
    yield "received", traced.outcome.received, "outcome"
    yield "applied", traced.outcome.shown, "outcome"
    yield "sent", traced.reply.sent, "reply"
    yield "received", traced.reply.received, "reply"
    yield "playback_start", traced.reply.shown, "reply"
