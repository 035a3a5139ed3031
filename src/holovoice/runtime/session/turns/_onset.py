"""Where a new utterance begins."""

from collections import deque

from holovoice.audio._front_end import HOP, Hop
from holovoice.audio.dsp._vad import SPEECH_THRESHOLD
from holovoice.runtime.session.turns._excerpts import NOISE_CONTEXT
from holovoice.runtime.session.turns._timing import CONSONANT_RELEASE, TRAILING_WINDOW
from holovoice.runtime.session.turns._utterance import PRE_ROLL, Utterance

# Just after a command, the voice must be back at this share of its peak power for so many hops.
_RESUMED_POWER = 10 ** (-15 / 10)
_RESUMED_HOPS = 8


class OnsetDetector:
    """Keeps the latest hops, and tells the start of a new utterance from the tail of a command that has just fired."""

    def __init__(self) -> None:
        self.recent_hops: deque[Hop] = deque(maxlen=(PRE_ROLL + NOISE_CONTEXT) // HOP)
        self._last_command: Utterance | None = None

    def add(self, hop: Hop) -> None:
        self.recent_hops.append(hop)

    def note_command(self, utterance: Utterance) -> None:
        self._last_command = utterance

    @property
    def is_onset(self) -> bool:
        """Whether an utterance begins at the latest hop."""
        hop = self.recent_hops[-1]
        if hop.speech < SPEECH_THRESHOLD:
            return False
        last = self._last_command
        if last is None or hop.end > last.voice.stop + CONSONANT_RELEASE:
            return True
        hops = list(self.recent_hops)[-_RESUMED_HOPS:]
        return all(
            each.end > last.now and each.powers[last.channel] > last.peak_power * _RESUMED_POWER for each in hops
        )

    def trails_a_command(self, utterance: Utterance) -> bool:
        return bool(self._last_command and utterance.onset < self._last_command.now + TRAILING_WINDOW)
