"""This computer's microphone and speakers, through PortAudio."""

import threading
import time
from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from holovoice._arrays import Floats, from_pcm
from holovoice._errors import HoloVoiceError
from holovoice.audio._format import MAX_CHANNELS, MAX_RATE, MIN_RATE
from holovoice.audio._resampler import Resampler
from holovoice.audio._ring import RingBuffer

BUFFER_S = 10
_BLOCKS_PER_SECOND = 100

Kind = Literal["input", "output"]


def _sounddevice() -> Any:
    try:
        import sounddevice  # late: it fails without PortAudio, which most commands do not need
    except OSError as error:
        raise HoloVoiceError(f"{error}; on Debian or Ubuntu run `sudo apt install libportaudio2`") from error
    return sounddevice


def find_device(name: str | None, kind: Kind) -> dict[str, Any]:
    """By number, by name, or by part of its name. None is the system's default."""
    sounddevice = _sounddevice()
    try:
        device: dict[str, Any] = sounddevice.query_devices(int(name) if name and name.isdigit() else name, kind)
    except (ValueError, sounddevice.PortAudioError) as error:
        known = [f"{d['index']} {d['name']!r}" for d in sounddevice.query_devices() if d[f"max_{kind}_channels"]]
        problem = f"cannot use {name!r} for {kind}: {error}" if name else f"there is no default {kind} device"
        raise HoloVoiceError(f"{problem}. The {kind} devices are: {', '.join(known) or 'none'}") from error
    return device


def _own_rate(device: dict[str, Any]) -> int:
    rate = int(device["default_samplerate"])
    return rate if MIN_RATE <= rate <= MAX_RATE else 48_000


def _open(kind: Kind, device: dict[str, Any], channels: int, callback: Callable[..., None]) -> Any:
    sounddevice, rate = _sounddevice(), _own_rate(device)
    try:
        stream = (sounddevice.InputStream if kind == "input" else sounddevice.OutputStream)(
            device=device["index"],
            samplerate=rate,
            channels=channels,
            dtype="float32",
            blocksize=rate // _BLOCKS_PER_SECOND,
            latency="low",
            callback=callback,
        )
        stream.start()
    except sounddevice.PortAudioError as error:
        raise HoloVoiceError(f"cannot open {device['name']!r} at {rate} Hz, {channels} channels: {error}") from error
    return stream


class Microphone:
    def __init__(self, name: str | None, on_audio: Callable[[], object]) -> None:
        """`on_audio` is called on PortAudio's thread, whenever the ring has grown."""
        device = find_device(name, "input")
        self.name: str = device["name"]
        self.rate = _own_rate(device)
        # A sound server claims dozens of channels, and mixes what it has into as many as are asked for.
        self.channels: int = device["max_input_channels"] if device["max_input_channels"] <= MAX_CHANNELS else 2
        self.ring = RingBuffer(BUFFER_S * self.rate, self.channels, self.rate)
        self.overflows = 0  # times that PortAudio dropped audio before it reached the ring
        self._on_audio = on_audio
        self._stream = _open("input", device, self.channels, self._capture)

    def close(self) -> None:
        self._stream.close()

    def _capture(self, samples: Floats, count: int, times: Any, status: Any) -> None:
        self.overflows += bool(status.input_overflow)
        age_s = times.currentTime - times.inputBufferAdcTime
        if not 0 < age_s < 1:  # some host APIs leave these times at zero
            age_s = count / self.rate
        self.ring.write(samples, round((time.perf_counter() - age_s) * 1e6))
        self._on_audio()


class Speaker:
    def __init__(self, name: str | None, rate: int) -> None:
        device = find_device(name, "output")
        self._resampler = Resampler(rate, _own_rate(device), 1)
        self._lock = threading.Lock()
        self._queued: Floats = np.zeros((0, 1), np.float32)
        self._last_sound_s = -np.inf
        self._stream = _open("output", device, min(2, device["max_output_channels"]), self._render)

    def play(self, pcm: bytes) -> None:
        samples = self._resampler.process(from_pcm(pcm)[:, None])
        with self._lock:
            self._queued = np.concatenate([self._queued, samples])

    def discard(self) -> None:
        with self._lock:
            self._queued = self._queued[:0]

    def seconds_silent(self) -> float:
        """Since the last sample left the speaker; zero or less while there is more to come."""
        if len(self._queued) and self._stream.active:
            return 0.0
        return time.perf_counter() - self._last_sound_s - float(self._stream.latency)

    def wait(self) -> None:
        while self.seconds_silent() <= 0:
            time.sleep(1 / _BLOCKS_PER_SECOND)

    def close(self) -> None:
        self._stream.close()

    def _render(self, output: Floats, count: int, *_: object) -> None:
        with self._lock:
            if len(self._queued):
                self._last_sound_s = time.perf_counter()
            samples, self._queued = self._queued[:count], self._queued[count:]
        output[: len(samples)] = samples
        output[len(samples) :] = 0
