"""`listen` through PortAudio, with a private PulseAudio server as the room."""

import ctypes.util
import json
import os
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager

import numpy as np
import pytest
import soundfile
import soxr
from support import PATIENCE_S, VOCABULARY, cli, command_line, needs, recognizer, recording

from holovoice import HoloVoiceError
from holovoice._arrays import SAMPLE_RATE, from_pcm
from holovoice.audio.io import _devices
from holovoice.sync.scheduler._job import run_job

pytestmark = [
    needs("pulseaudio", "paplay", "parec", "pactl"),
    pytest.mark.skipif(not ctypes.util.find_library("portaudio"), reason="needs PortAudio"),
]


@contextmanager
def running(command, env, **options):
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, **options) as process:
        watchdog = threading.Timer(2 * PATIENCE_S, process.kill)
        watchdog.start()
        try:
            yield process
        finally:
            watchdog.cancel()
            process.terminate()


@contextmanager
def sound_server(folder):
    env = {**os.environ, "XDG_RUNTIME_DIR": folder, "XDG_CONFIG_HOME": folder, "PULSE_SOURCE": "mic.monitor"}
    env["PULSE_SERVER"] = f"unix:{folder}/pulse/native"
    command = ["pulseaudio", "-n", "--exit-idle-time=-1", "-L", "module-native-protocol-unix"]
    for sink in ("mic channels=4", "speakers"):
        command += ["-L", f"module-null-sink sink_name={sink} rate=48000 norewinds=1"]
    with running(command, env):
        deadline = time.monotonic() + PATIENCE_S
        while b"speakers" not in subprocess.run(["pactl", "list", "sinks"], env=env, capture_output=True).stdout:
            assert time.monotonic() < deadline
        yield env


@pytest.fixture
def room(tmp_path):
    with sound_server(str(tmp_path)) as env:
        yield env


@contextmanager
def listening(env, vocabulary_file, *flags, **options):
    recognizer()
    command = command_line(
        "listen", "--commands", vocabulary_file, "--device", "puls", "--output-device", "pulse", *flags
    )
    with running(command, env, text=True, stdin=subprocess.PIPE, **options) as process:
        wait_for(process, "Say, for example")
        yield process


def wait_for(process, text):
    return next(line for line in process.stdout if text in line)


def speak(env, tmp_path, *parts):
    soundfile.write(tmp_path / "voice.wav", soxr.resample(recording(*parts), SAMPLE_RATE, 48_000), 48_000)
    subprocess.run(["paplay", "-d", "mic", tmp_path / "voice.wav"], env=env, check=True)


def test_it_hears_a_command_and_answers_aloud(room, vocabulary_file, tmp_path):
    env = {**room, "PULSE_SINK": "speakers"}
    record = ["parec", "-d", "speakers.monitor", "--format=s16le", "--rate=16000", "--channels=1", "--latency-msec=50"]
    with listening(env, vocabulary_file) as process:
        speak(env, tmp_path, 0.5, "What time is it?", 1)
        assert "rejected  'What time is it?'" in process.stdout.readline()
        with running(record, env) as recorder:
            speak(env, tmp_path, 0.5, "Show the engine.", 0.3)
            assert "Show part='engine'" in process.stdout.readline()
            while np.abs(from_pcm(first := recorder.stdout.read(1600))).max() < 0.01:
                pass
            reply = from_pcm(first + recorder.stdout.read(4 * SAMPLE_RATE))
    assert "is the engine" in run_job(recognizer().transcribe(reply, "en"))


def test_it_does_not_obey_its_own_reply(room, vocabulary_file, tmp_path):
    env = {**room, "PULSE_SINK": "mic"}
    with listening(env, vocabulary_file) as process:
        speak(env, tmp_path, 0.5, "Next step.", 4, "Take a picture.", 0.3)
        fired = (line.split("-> ")[1].split()[0] for line in process.stdout if line.startswith("command"))
        assert [next(fired), next(fired)] == ["Next", "Photo"]


def test_an_unknown_device_is_named_beside_those_there_are(room):
    error = cli("listen", "--device", "theremin", env=room).stderr
    assert "'theremin'" in error
    assert "'pulse'" in error


def test_devices_lists_them(room):
    listed = [json.loads(line) for line in cli("devices", "--json", env=room).stdout.splitlines()]
    assert [each["kind"] for each in listed if each["name"] == "pulse"] == ["input", "output"]
    assert "pulse (ALSA" in cli("devices", env=room).stdout


def test_a_device_that_vanishes_is_reported_and_reopened_still_muted(vocabulary_file, tmp_path):
    with ExitStack() as stack:
        with sound_server(str(tmp_path)) as env:
            process = stack.enter_context(listening(env, vocabulary_file, stderr=subprocess.STDOUT))
            print("m", file=process.stdin, flush=True)
            wait_for(process, "muted")
        assert "'pulse'" in wait_for(process, "is it unplugged?")
        with sound_server(str(tmp_path)):
            assert "muted" in wait_for(process, "state")
            print("m", file=process.stdin, flush=True)
            assert "listening" in wait_for(process, "state")
            speak(env, tmp_path, 0.5, "Take a picture.", 0.3)
            assert "Photo" in wait_for(process, "command")


def test_a_placed_reply_is_panned(room, tmp_path):
    (tmp_path / "a.yaml").write_text(VOCABULARY.replace("Next: {data", "Next: {reply_position: [2, 0, -1], data"))
    env = {**room, "PULSE_SINK": "speakers"}
    record = ["parec", "-d", "speakers.monitor", "--format=s16le", "--rate=16000", "--channels=2", "--latency-msec=50"]
    with listening(env, tmp_path / "a.yaml"), running(record, env) as recorder:
        speak(env, tmp_path, 0.5, "Next step.", 0.3)
        while np.abs(from_pcm(recorder.stdout.read(1600))).max() < 0.01:
            assert recorder.poll() is None
        left, right = from_pcm(recorder.stdout.read(SAMPLE_RATE)).reshape(-1, 2).std(axis=0)
    assert right > 4 * left > 0


def test_a_stalled_reader_loses_counted_audio_and_keeps_its_times(room):
    script = """
import asyncio, json
from holovoice.audio.io import _devices
async def main():
    _devices.BUFFER_S = 2
    microphone = _devices.Microphone("pulse")
    first = await microphone.read()
    while microphone._ring.written < 3 * microphone.rate:
        await asyncio.sleep(0.01)
    second = await microphone.read()
    print(json.dumps([(second.index - first.index) / microphone.rate, (second.time_us - first.time_us) / 1e6]))
    microphone.close()
asyncio.run(main())
"""
    done = subprocess.run([sys.executable, "-c", script], env=room, capture_output=True, text=True, timeout=PATIENCE_S)
    by_index_s, by_time_s = json.loads(done.stdout)
    assert by_index_s == pytest.approx(by_time_s, abs=0.001)
    assert by_index_s > 1
    assert "was lost" in done.stderr


def test_a_device_with_too_few_channels_is_named(monkeypatch):
    monkeypatch.setattr(
        _devices, "list_devices", lambda kind: [_devices.AudioDevice(0, "Webcam", "ALSA", 2, 48_000, True)]
    )
    with pytest.raises(HoloVoiceError, match=r"5 microphones .* 'Webcam' has 2"):
        _devices.Microphone(None, 5)
