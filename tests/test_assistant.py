import asyncio
import json
import re
import subprocess
import sys
import threading
from pathlib import Path

import pytest
import soundfile
from support import PATIENCE_S, headset, hello, recording
from websockets.asyncio.client import connect

import holovoice
from holovoice import Assistant, HoloVoiceError
from holovoice.holo_bridge.server import _connection


def test_handlers_reply_and_neither_a_slow_nor_a_failing_one_stalls_a_tick(vocabulary_file):
    assistant, release = Assistant(vocabulary_file), threading.Event()

    @assistant.on("Photo")
    async def blocks_its_loop(command):
        release.wait(PATIENCE_S)
        return "Taken."

    @assistant.on("Light")
    def fails(command):
        raise SystemExit("a secret")

    assistant.on("Next")(lambda command: None)
    assistant.on("Show")(lambda command: "")
    assistant.on("Move")(lambda command: 7)
    assistant.on("Zoom")(lambda command: f"{command.slots['percent']} it is.")

    def wearer(address):
        with headset(address) as client:

            def answer_to(text):
                client.send(type="text", text=text)
                return client.until("reply_start", "error")

            client.send(type="text", text="take a picture")
            client.send(type="text", text="show the engine")
            failure = answer_to("turn on the light")
            assert (failure["code"], "secret" in failure["message"]) == ("handler_failed", False)
            assert answer_to("move left")["code"] == "handler_failed"
            assert answer_to("zoom to 50%")["text"] == "50 it is."
            assert answer_to("next step")["text"] == "Next step."
            release.set()
            late = client.until("reply_start")
            assert (late["text"], late["utterance"]) == ("Taken.", 1)

    async def run():
        async with assistant.serving(port=0) as address:
            await asyncio.to_thread(wearer, address)

    asyncio.run(run())


def test_a_client_that_sends_nothing_and_answers_no_ping_is_dropped(monkeypatch):
    monkeypatch.setattr(_connection, "IDLE_TIMEOUT_S", 0.05)

    async def run():
        async with Assistant().serving(port=0) as address, connect(address, proxy=None) as socket:
            await socket.send(json.dumps(hello()))
            socket.protocol.send_frame = lambda frame: None
            assert json.loads(await socket.recv())["type"] == "welcome"
            await asyncio.wait_for(socket.wait_closed(), PATIENCE_S)

    asyncio.run(run())


def test_replay_runs_the_handlers(vocabulary_file, tmp_path):
    soundfile.write(tmp_path / "a.flac", recording(0.3, "Show the engine."), 16_000)
    assistant, seen = Assistant(vocabulary_file), []
    assistant.on("Show")(seen.append)
    assert [command.slots for command in assistant.replay(tmp_path / "a.flac")] == [{"part": "engine"}]
    assert [type(command) for command in seen] == [holovoice.Command]
    broken = Assistant(vocabulary_file)
    broken.on("Show")(lambda command: command.slots["missing"])
    with pytest.raises(HoloVoiceError, match="Show's handler raised KeyError"):
        broken.replay(tmp_path / "a.flac")


def test_an_unknown_intent_is_refused_when_it_is_registered():
    with pytest.raises(HoloVoiceError, match="no intent 'Fly'; there are: Select"):
        Assistant().on("Fly")


def test_the_readmes_script_runs_with_no_main_guard(tmp_path):
    readme = (Path(__file__).parents[1] / "README.md").read_text(encoding="utf-8")
    (script,) = re.findall(r"```python\n(.*?)```", readme, re.DOTALL)
    assert len([line for line in script.splitlines() if line]) <= 10
    (tmp_path / "app.py").write_text(script.replace("serve()", "serve(port=0)"))
    with subprocess.Popen([sys.executable, tmp_path / "app.py"], stdout=subprocess.PIPE, text=True) as process:
        try:
            with headset(process.stdout.readline().split()[-1]) as client:
                client.send(type="text", text="show the engine")
                assert client.until("reply_start")["text"] == "Bringing up the engine."
        finally:
            process.terminate()
