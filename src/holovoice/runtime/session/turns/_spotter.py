"""The search for an urgent command while the wearer goes on talking."""

from dataclasses import replace

from holovoice.asr._recognition import Candidate
from holovoice.runtime.session.turns import _timing as timing
from holovoice.runtime.session.turns._attempt import Attempt
from holovoice.runtime.session.turns._steps import AttemptStarted
from holovoice.runtime.session.turns._utterance import Utterance


class UrgentSpotter:
    """Has an utterance recognised at intervals while it goes on, and remembers which urgent commands have fired."""

    def __init__(self, utterance: Utterance) -> None:
        self._utterance = utterance
        self._attempt: Attempt | None = None
        self._audio_start = utterance.start  # of that attempt
        self._last_started = utterance.onset
        self._may_be_a_command = True
        self._fired_at: dict[str, int] = {}  # by meaning

    @property
    def has_fired(self) -> bool:
        return bool(self._fired_at)

    @property
    def due_attempt(self) -> Attempt | None:
        """Once the voice has faded, the whole utterance is recognised anyway, and must not wait for this."""
        attempt = self._attempt
        is_due = attempt and self._utterance.now >= attempt.started_at + timing.SPOTTING_DELAY
        return attempt if is_due and self._is_speaking else None

    def start_attempt(self) -> AttemptStarted | None:
        utterance = self._utterance
        if self._attempt or not self._is_speaking or utterance.now < self._last_started + timing.SPOTTING_INTERVAL:
            return None
        if not self._may_be_a_command:
            self._audio_start = max(utterance.start, utterance.now - timing.SPOTTING_WINDOW)
        self._last_started = utterance.now
        self._attempt = Attempt(utterance.now, extent="beginning" if self._audio_start == utterance.start else "middle")
        return AttemptStarted(self._attempt, utterance, range(self._audio_start, utterance.now))

    def take_result(self, attempt: Attempt) -> Candidate | None:
        """Return the urgent command that must fire now, if there is one."""
        self._attempt = None
        self._may_be_a_command &= attempt.recognition.is_unfinished or not attempt.recognition.heard
        command = attempt.command()
        if (
            not (command and command.match.is_urgent)
            or self._fired_at.get(command.match.meaning, -1) > self._audio_start
        ):
            return None
        self._fired_at[command.match.meaning] = attempt.started_at
        return command

    def discard_attempt(self) -> None:
        self._attempt = None

    def still_to_fire(self, command: Candidate) -> Candidate | None:
        """Of a whole utterance's commands, those after the last that has fired. What came before must not undo that."""
        parts = [replace(each, then=()) for each in command.match.commands]
        fired = [i for i, each in enumerate(parts) if each.meaning in self._fired_at]
        if not fired:
            return None if self.has_fired else command
        rest = parts[fired[-1] + 1 :]
        if not rest:
            return None
        match = replace(rest[0], then=tuple(rest[1:]), has_wake_word=command.match.has_wake_word)
        return replace(command, match=match, later_starts=command.later_starts[fired[-1] :])

    @property
    def _is_speaking(self) -> bool:
        return self._utterance.faded_for < timing.ATTEMPT_AFTER_FADE and not self._utterance.silent_for
