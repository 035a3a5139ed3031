"""Take the assistant's own voice out of the microphone's audio. With no reply about, audio passes untouched."""

import math
from collections import deque
from collections.abc import Iterator

import numpy as np

from holovoice._arrays import SAMPLE_RATE, Floats, samples_in, variances
from holovoice.audio.dsp._ring_buffer import RingBuffer
from holovoice.audio.dsp._stft import TINY, Spectra, hann
from holovoice.audio.echo._kalman_filter import BINS, FRAME, RADIANS, STEP, EchoPath
from holovoice.audio.echo._reference import Playback

LOOKAHEAD = samples_in(192)  # while a reply's echo is expected, so that its beginning is cancelled too
USUAL_DELAY = samples_in(800)  # for so long, it is expected
RINGING = samples_in(400)
MAX_PLAYBACKS = 8

_SEARCHED = samples_in(256)
_SEARCH_EVERY = 6 * STEP
_UNSTEADY = 1.6  # a sound whose power varies less holds no reply
_SLACK = samples_in(40)
_MOVED = 4  # samples, past which a reply has been held up, rather than drifted
_HANGOVER = 24  # steps, for a word's soft ending and the VAD's lag
_LEAST_NEAR = 3  # steps in a row
_FOLLOW, _FOLLOW_DRIFT = 0.3, 0.005
_MOST_DRIFT = 1e-3 * STEP
_WINDOW = np.sqrt(hann(FRAME))


class EchoCanceller:
    def __init__(self, channels: int, longest_write: int) -> None:
        self.input = RingBuffer(longest_write + _SEARCHED + 2 * LOOKAHEAD, channels, SAMPLE_RATE)
        self.echoes: deque[tuple[int, float]] = deque()  # each step of echo alone: its end and peak. The reader pops
        self.done = 0
        self._channels = channels
        self._playbacks: deque[Playback] = deque(maxlen=MAX_PLAYBACKS)
        self._path: EchoPath | None = None
        self._removed = np.zeros((FRAME, channels), np.float32)
        self._were_heard = deque([True], maxlen=3)  # of the latest replies
        self._near = self._hangover = 0
        self._drift = 0.0  # samples for each step

    def play(self, samples: Floats, *, is_first: bool) -> None:
        """These have just been sent to the loudspeaker. After a pause in them, it begins afresh."""
        last, now = self._playbacks[-1] if self._playbacks else None, self.input.written
        if is_first or last is None or now > last.sent + last.length + _SLACK:
            self._playbacks.append(last := Playback(now))
        last.extend(samples)

    def cut(self) -> None:
        for each in self._playbacks:
            each.is_cut = True

    def process(self, samples: Floats, time_us: int) -> Floats:
        """Return the samples that follow `done`, as far as they are ready."""
        before = self.input.written
        self.input.write(samples, time_us)
        if not self._playbacks:
            first, self.done = self.done, self.input.written
            return samples if first == before else self.input.read(first, self.done)
        ready = [samples[:0]]
        for seen in range(before - before % STEP + STEP, self.input.written + 1, STEP):
            if seen % _SEARCH_EVERY == 0:
                self._search(seen)
            ready += self._advance(seen, self._lookahead())
        return np.concatenate(ready)

    def drain(self) -> Floats:
        """Give up looking ahead, for the audio so far."""
        return np.concatenate([self.input.read(0, 0), *self._advance(self.input.written // STEP * STEP, 0)])

    def _lookahead(self) -> int:
        is_awaited = any(not each.is_confirmed and self.done < each.sent + USUAL_DELAY for each in self._playbacks)
        return LOOKAHEAD if is_awaited and any(self._were_heard) else 0

    def _advance(self, seen: int, lookahead: int) -> Iterator[Floats]:
        while True:
            sounding = [each for each in self._playbacks if (each.start or math.inf) < self.done + 2 * FRAME]
            if self.done % STEP or not sounding:
                if (stop := self.done - self.done % STEP + STEP) > seen - (lookahead and lookahead + FRAME):
                    return
                self._removed[:], self._hangover = 0, 0
                cleaned = self.input.read(self.done, stop)
            elif self.done + FRAME + lookahead <= seen:
                cleaned = self._cancel(self.input.read(self.done, self.done + FRAME), sounding)
            else:
                return
            self.done += len(cleaned)
            for each in [each for each in self._playbacks if each.end + RINGING < self.done]:
                self._were_heard.append(each.start is not None)
                self._playbacks.remove(each)
            yield cleaned

    def _search(self, seen: int) -> None:
        if not any(map(self._is_sought, self._playbacks)) or seen < _SEARCHED:
            return
        channels = self.input.read(at := seen - _SEARCHED, seen)
        heard, after = channels[:, variances(channels.T).argmax() if self._channels > 1 else 0], 0
        levels = variances((heard - np.concatenate([heard[:1], heard[:-1]])).reshape(-1, FRAME))
        if levels.max() <= _UNSTEADY * levels.min():
            return
        for each in self._playbacks:
            if self._is_sought(each) and (start := each.find(heard, at, max(each.sent - _SLACK, after))) is not None:
                self._place(each, start, heard, at)
            if each.start is not None:  # the next may be the very same sound
                after = round(each.start) + _SLACK

    def _is_sought(self, playback: Playback) -> bool:
        return not playback.is_confirmed or self._hangover > 0  # what seems a voice may be a reply that was held up

    def _place(self, playback: Playback, start: float, heard: Floats, at: int) -> None:
        self._path = self._path or EchoPath(self._channels)
        if playback.start is None or abs(start - playback.start) > _MOVED:
            played = playback.read(at - round(start), len(heard))
            coming = playback.read(max(0, at - round(start)), len(heard)).reshape(-1, FRAME).var(axis=1).max()
            self._path.begin(float(heard.var() / (played.var() + TINY)), float(coming))
            playback.start = start
        else:
            playback.is_confirmed = True

    def _cancel(self, frame: Floats, sounding: list[Playback]) -> Floats:
        assert self._path
        heard = np.fft.rfft(frame * _WINDOW[:, None], axis=0).astype(np.complex64, copy=False)
        played: Spectra = np.zeros(BINS, np.complex64)
        for each in sounding:
            first, fraction = divmod(self.done + STEP - (each.start or 0), 1)
            played += np.fft.rfft(each.read(int(first), FRAME) * _WINDOW) * np.exp(1j * fraction * RADIANS)
        latest = sounding[-1]
        cleaned = self._path.clean(heard, played, may_have_stopped=latest.is_cut)
        self._removed += np.fft.irfft(heard - cleaned.spectra, axis=0) * (_WINDOW[:, None] * (2 * STEP / FRAME))
        self._follow(latest, min(max(cleaned.lateness, -0.5), 0.5))
        if (sounding[0].start or 0) <= self.done + FRAME // 2:
            self._near = 0 if cleaned.is_echo else self._near + 1
            self._hangover = _HANGOVER if self._near >= _LEAST_NEAR else max(0, self._hangover - 1)
            if not self._hangover:
                self.echoes.append((self.done + STEP, float(np.abs(frame[:STEP]).max())))
        samples: Floats = frame[:STEP] - self._removed[:STEP]
        self._removed = np.concatenate([self._removed[STEP:], np.zeros_like(samples)])
        return samples

    def _follow(self, playback: Playback, lateness: float) -> None:
        """The loudspeaker's clock is not the microphone's."""
        self._drift = min(max(self._drift + _FOLLOW_DRIFT * lateness, -_MOST_DRIFT), _MOST_DRIFT)
        playback.start = (playback.start or 0) + _FOLLOW * lateness + self._drift
