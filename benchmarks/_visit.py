"""One client's session on a virtual clock, with the real models."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from holovoice._arrays import SAMPLE_RATE
from holovoice.runtime.drivers._replay import Replay
from holovoice.runtime.messages._events import Event
from holovoice.runtime.messages._requests import Aim, Aimed, Anchor, ChangeScene, ChangeVocabulary, SceneObject
from holovoice.runtime.recording._format import SessionRecorder
from holovoice.runtime.session._session import Session

FRAME = 256  # samples

Gaze = Callable[[float], Aim | None]  # by seconds into the audio


class Visit:
    def __init__(self, driver: Replay, journal: SessionRecorder | None = None, **shared: object) -> None:
        self.driver, self.pending, self.index = driver, {}, 0
        self.session = Session("visit", replace(driver.session_config, **shared), SAMPLE_RATE, 1, journal=journal)
        self._rng, self._frames = np.random.default_rng(0), []

    @property
    def now_s(self) -> float:
        return self.index / SAMPLE_RATE

    def settle(self) -> list[Event]:
        """Twice, since a handler answers after the tick that releases its command."""
        return [e for _ in range(2) for e in self.driver.advance(self.session, self.pending, 0, self.now_s)]

    def hear(
        self, audio: np.ndarray, gaze: Gaze | None = None, jitter_s: float = 0, packet: int = FRAME
    ) -> list[Event]:
        """With jitter, frames arrive later than the audio of their time, by up to that much."""
        events, began_s = [], self.now_s
        for first in range(0, len(audio), packet):
            if gaze:
                aimed = Aimed(round(self.now_s * 1e6), gaze(self.now_s - began_s))
                self._frames.append((self.now_s + self._rng.uniform(0, jitter_s), aimed))
            while self._frames and self._frames[0][0] <= self.now_s:
                self.session.aim(self._frames.pop(0)[1])
            samples = audio[first : first + packet, None].astype(np.float32)
            self.session.hear(samples, self.index, round(self.now_s * 1e6))
            self.index += len(samples)
            events += self.driver.advance(self.session, self.pending, 0, self.now_s)
        return events

    def wait(self, seconds: float, gaze: Gaze | None = None, packet: int = FRAME) -> list[Event]:
        return self.hear(self._rng.normal(0, 1e-4, round(seconds * SAMPLE_RATE)), gaze, packet=packet)

    def type(self, text: str) -> list[Event]:
        self.session.read(text)
        return self.settle()

    def look(self, id: str | None) -> None:
        self.index += FRAME
        self.session.aim(Aimed(round(self.now_s * 1e6), Aim(id) if id else None))

    def vocabulary(self, id: str, *keywords: str, **fields: object) -> list[Event]:
        self.session.change_vocabulary(ChangeVocabulary(id, keywords or None, **fields))
        return self.settle()

    def scene(self, *things: Anchor | SceneObject, **fields: object) -> list[Event]:
        anchors, objects = (tuple(each for each in things if type(each) is kind) for kind in (Anchor, SceneObject))
        self.session.change_scene(ChangeScene(anchors, objects, **fields), self.now_s)
        return self.settle()
