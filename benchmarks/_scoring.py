"""Replay recordings, and count what they fire."""

from dataclasses import dataclass, field

import numpy as np
from _corpus import Clip

from holovoice._arrays import RATE
from holovoice.runtime._events import Command
from holovoice.runtime._replay import Replay
from holovoice.sync._frame_clock import DEFAULT_FRAME_RATE


@dataclass
class Score:
    recordings: int = 0
    right: int = 0
    fired: list[tuple[float, bool]] = field(default_factory=list)  # each command's confidence, and whether it was meant
    waits_ms: list[float] = field(default_factory=list)  # from the end of speech to the decision, with no computing

    @property
    def wrong(self) -> int:
        return sum(not was_meant for _, was_meant in self.fired)

    def add(self, driver: Replay, clip: Clip, audio: np.ndarray) -> None:
        audio = audio.reshape(len(audio), -1)
        commands = [each for each in driver.stream([audio], RATE, audio.shape[1]) if isinstance(each, Command)]
        found = [(command.intent, command.slots) for command in commands]
        self.recordings += 1
        self.right += found == clip.expected
        self.fired += [(each.confidence, (each.intent, each.slots) in clip.expected) for each in commands]
        if found == clip.expected != [] and clip.speech_end:
            self.waits_ms.append(1000 * (commands[0].frame / DEFAULT_FRAME_RATE - clip.speech_end))

    def __str__(self) -> str:
        wait = f", decided after {np.median(self.waits_ms):.0f} ms" if self.waits_ms else ""
        return (
            f"{self.recordings} recordings, {self.right / self.recordings:.1%} right, {self.wrong} wrong commands{wait}"
        )
