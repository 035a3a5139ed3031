"""`listen` through PortAudio, with a private PulseAudio server as the room."""

import ctypes.util
import os
import subprocess
import threading
import time
from contextlib import contextmanager

import numpy as np
import pytest
import soundfile
import soxr
from support import PATIENCE_S, cli, command_line, needs, recognizer, recording

from holovoice._arrays import RATE, from_pcm
from holovoice.sync._scheduler import finish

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


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    folder = str(tmp_path_factory.mktemp("pulse"))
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


@contextmanager
def listening(env, vocabulary_file):
    recognizer()
    command = command_line("listen", "--commands", vocabulary_file, "--device", "pulse", "--output-device", "pulse")
    with running(command, env, text=True) as process:
        assert "Say, for example" in process.stdout.readline()
        yield process.stdout


def speak(env, tmp_path, *parts):
    soundfile.write(tmp_path / "voice.wav", soxr.resample(recording(*parts), RATE, 48_000), 48_000)
    subprocess.run(["paplay", "-d", "mic", tmp_path / "voice.wav"], env=env, check=True)


def test_it_hears_a_command_and_answers_aloud(room, vocabulary_file, tmp_path):
    env = {**room, "PULSE_SINK": "speakers"}
    record = ["parec", "-d", "speakers.monitor", "--format=s16le", "--rate=16000", "--channels=1", "--latency-msec=50"]
    with listening(env, vocabulary_file) as output:
        speak(env, tmp_path, 0.5, "What time is it?", 1)
        assert "rejected  'What time is it?'" in output.readline()
        with running(record, env) as recorder:
            speak(env, tmp_path, 0.5, "Show the engine.", 0.3)
            assert "Show part='engine'" in output.readline()
            while np.abs(from_pcm(first := recorder.stdout.read(1600))).max() < 0.01:
                pass
            reply = from_pcm(first + recorder.stdout.read(4 * RATE))
    assert "is the engine" in finish(recognizer().transcribe(reply, "en"))


def test_it_does_not_obey_its_own_reply(room, vocabulary_file, tmp_path):
    env = {**room, "PULSE_SINK": "mic"}
    with listening(env, vocabulary_file) as output:
        speak(env, tmp_path, 0.5, "Next step.", 4, "Take a picture.", 0.3)
        fired = (line.split("-> ")[1].split()[0] for line in output if line.startswith("command"))
        assert [next(fired), next(fired)] == ["Next", "Photo"]


def test_an_unknown_device_is_named_beside_those_there_are(room):
    error = cli("listen", "--device", "theremin", env=room).stderr
    assert "'theremin'" in error
    assert "'pulse'" in error
