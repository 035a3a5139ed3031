"""Free text from a session's speech, beside its commands or instead of them."""

from collections.abc import Callable

from holovoice._arrays import samples_in
from holovoice.audio._front_end import Hop
from holovoice.commands.language._lexicon import UNSPACED_LANGUAGES
from holovoice.runtime.inference._requests import Transcribe
from holovoice.runtime.messages._events import DictationState, Error, Event, Transcript
from holovoice.runtime.messages._requests import Dictate
from holovoice.runtime.session.dictation._segmenter import SpeechSegment, SpeechSegmenter
from holovoice.runtime.session.queues._inputs import Action, InputQueue
from holovoice.runtime.session.queues._jobs import JobKind, JobQueue
from holovoice.runtime.session.turns._excerpts import ExcerptReader
from holovoice.runtime.session.turns._utterance import PRE_ROLL
from holovoice.sync.scheduler._job import JobOutput

# A partial text is made from the window's beginning, so a longer window gets them less often.
PARTIAL_EVERY, PARTIAL_SHARE = samples_in(600), 1 / 6
FIRST_WORD = samples_in(8000)  # the longest that a note waits for it
MAX_NOTE_CHARS = 20_000


class Dictation:
    def __init__(
        self, excerpts: ExcerptReader, desk: JobQueue, line: InputQueue, emit: Callable[[Event], None], language: str
    ) -> None:
        self._excerpts, self._desk, self._line, self._emit, self._language = excerpts, desk, line, emit, language
        self.wanted: Dictate | None = None
        self.gives_partials = True
        self.spoken = 0  # the latest utterance
        self._windows, self._now, self._began = SpeechSegmenter(), 0, 0
        self._utterance = self._partial_job = self._partial_at = 0
        self._note: Transcript | None = None  # its finished windows

    @property
    def is_note(self) -> bool:
        return bool(self.wanted and self.wanted.mode == "note")

    @property
    def is_idle(self) -> bool:
        return not len(self._windows)

    def start(self, wanted: Dictate, now: int, *, after_command: bool = False) -> None:
        if wanted != self.wanted:
            self.stop(now, then=lambda: self._begin(wanted, now, after_command))
        else:
            self._emit(DictationState(active=True, mode=wanted.mode))

    def stop(self, now: int, reason: str = "stopped", then: Action = lambda: None) -> None:
        def end() -> None:
            if self._note:
                self._emit(self._note)
            self._emit(DictationState(active=False, mode=mode, reason=reason))
            self._note = None
            then()

        if wanted := self.wanted:
            self.wanted, mode = None, wanted.mode
            self._finish(self._windows.leave_out(range(now, now)), wanted, end)
        else:
            then()

    def take(self, hop: Hop, *, is_speech: bool, is_turn_open: bool) -> None:
        """A window waits for an open turn, which may yet prove to be a command."""
        if not (wanted := self.wanted):
            return
        self._now, self._utterance = hop.end, self.spoken if is_speech else self._utterance
        if window := self._windows.add(hop, is_speech=is_speech, may_end=not is_turn_open):
            self._finish(window, wanted)
        elif self.is_note and (reason := self._why_note_ends(wanted)):
            self.stop(hop.end, reason)
        elif self._is_partial_due() and (window := self._windows.so_far(hop.end)):
            self._partial_at = hop.end
            self._partial_job = self._desk.submit(self._request(window), JobKind.PARTIAL, self._teller(window, wanted))

    def leave_out(self, command: range, then: Action) -> None:
        """The text before a command is delivered first, since the command may be about it."""
        if self.wanted:
            self._finish(self._windows.leave_out(command), self.wanted, then)
        else:
            then()

    def _begin(self, wanted: Dictate, now: int, after_command: bool) -> None:
        self.wanted, self._windows = wanted, SpeechSegmenter(now if after_command else max(0, now - PRE_ROLL))
        self._began = self._partial_at = now
        self._emit(DictationState(active=True, mode=wanted.mode))

    def _why_note_ends(self, wanted: Dictate) -> str | None:
        if self._note and len(self._note.text) > MAX_NOTE_CHARS:
            return "too_long"
        if self._note or len(self._windows):
            return "silence" if self._now - self._windows.last_speech >= samples_in(round(wanted.silence_ms)) else None
        return "no_speech" if self._now - self._began >= FIRST_WORD else None

    def _is_partial_due(self) -> bool:
        if self._partial_job or not self.gives_partials or self._windows.last_speech <= self._partial_at:
            return False
        waited = min(self._now - self._partial_at, len(self._windows))
        return waited >= max(PARTIAL_EVERY, PARTIAL_SHARE * len(self._windows))

    def _request(self, window: SpeechSegment) -> Transcribe:
        return Transcribe(self._excerpts.of(*window), self._language)

    def _teller(self, window: SpeechSegment, wanted: Dictate, *, is_final: bool = False) -> Callable[[JobOutput], None]:
        time_us, utterance = self._excerpts.ring.time_us, self._utterance
        start_us, end_us = time_us(window.speech.voice_start), time_us(min(window.speech.voice_end, window.stop))

        def tell(output: JobOutput) -> None:
            self._partial_job = 0
            if output.error and is_final:
                self._emit(Error("dictation_failed", f"some dictated words are lost: {output.error}"))
            if not (text := output.value):
                return
            first_us = self._note.start_us if self._note else start_us
            text = (
                ("" if self._language in UNSPACED_LANGUAGES else " ").join([self._note.text, text])
                if self._note
                else text
            )
            if is_final and wanted.mode == "note":
                self._note = Transcript(utterance, text, True, first_us, end_us)
            self._emit(Transcript(utterance, text, is_final and wanted.mode != "note", first_us, end_us))

        return tell

    def _finish(self, window: SpeechSegment | None, wanted: Dictate, then: Action = lambda: None) -> None:
        self._desk.cancel(self._partial_job)
        self._partial_job = 0
        if not window:
            then()
            return
        tell = self._teller(window, wanted, is_final=True)

        def receive(output: JobOutput) -> None:
            tell(output)
            then()

        self._line.ask(self._request(window), receive, JobKind.DICTATION)
