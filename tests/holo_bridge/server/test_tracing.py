"""The client, the server's pages and its trace, over real sockets."""

import asyncio
import io
import json
import socket
import sys
import threading
from contextlib import closing
from http.client import HTTPConnection

import pytest
from support import PATIENCE_S, cli, headset, recording, running_server

from holovoice import Client, HoloVoiceError
from holovoice._arrays import to_pcm
from holovoice.holo_bridge._address import Address
from holovoice.reports._reader import read_trace, read_trace_file
from holovoice.trace._clock import now_us


def get(server, path, **headers):
    with closing(HTTPConnection(*Address.parse(server.address)[:2])) as connection:
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        return response.status, response.read()


def speak(server, text, **fields):
    with headset(server.address, **fields) as client:
        client.stream(recording(0.3, text, 1.2))
        client.until("reply_end", "rejected")
        return client.log


async def until(client, kind):
    async with asyncio.timeout(PATIENCE_S):
        return await anext(event async for event in client if event["type"] == kind)


def test_the_client_reports_its_side_from_a_clock_that_is_hours_off(server):
    async def converse():
        async with Client(server.address, label="P07", clock=lambda: now_us() - 5 * 3600 * 10**6) as client:
            await client.mark("task 1")
            await client.say("Ready.", id="a")
            assert (await until(client, "reply_start"))["id"] == "a"
            await until(client, "reply_end")
            await client.send_audio(to_pcm(recording(0.3, "Next step.", 0.4)))
            command = await until(client, "command")
            await client.applied(command, frame=77)
            await client.playing(await until(client, "reply_audio"))
            applied_us = now_us()
            await client.send_text("no such thing")
            await until(client, "rejected")
            return client.welcome["session"], command, applied_us

    session, command, after_us = asyncio.run(converse())
    trace = read_trace(io.BytesIO(get(server, "/trace")[1]), "dump")
    (spoken,) = [each for each in trace.timed if each.session == session]
    assert (command["intent"], spoken.label, spoken.markers, spoken.applied_frame) == ("Next", "P07", ["task 1"], 77)
    assert (spoken.text, spoken.intent, spoken.unexplained_ms) == ("", "", 0)
    assert spoken.command_ms <= spoken.applied_ms <= spoken.playback_ms
    received_ms = (command["received_us"] + 5 * 3600 * 10**6 - spoken.speech_end_us) / 1000
    assert received_ms - spoken.clock_error_ms <= spoken.applied_ms
    assert spoken.playback_ms <= (after_us - spoken.speech_end_us) / 1000 + spoken.clock_error_ms


def test_the_clients_errors_name_their_cause(server):
    async def connect(address, **options):
        async with Client(address, **options) as client:
            await client.send_audio(b"odd")

    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for address, options, cause in [
            (f"127.0.0.1:{closed.getsockname()[1]}", {}, "no HoloVoice server answers"),
            ("ftp://127.0.0.1", {}, "is not a server's address"),
            (server.address, {"rate": 5}, r"refused: .*audio\.rate"),
            (server.address, {"label": "x" * 257}, r"refused: .*label"),
            (server.address, {}, "not whole samples"),
        ]:
            with pytest.raises(HoloVoiceError, match=cause):
                asyncio.run(connect(address, **options))


def test_a_client_that_does_not_ask_gets_no_clock_and_stray_reports_are_ignored(server):
    with headset(server.address) as client:
        client.send(type="applied", utterance=9, time_us=-(2**62))
        client.send(type="playing", reply=9, time_us=2**62)
        client.send(type="clock", id=1, time_us=0)
        client.send(type="marker", text="x", time_us=2**62)
        client.send(type="text", text="take a picture")
        client.until("command", "error", "clock")
        assert [event["type"] for event in client.log] == ["welcome", "command"]


def test_a_dump_that_breaks_off_is_an_error():
    def answer_half(listener):
        with listener.accept()[0] as connection:
            connection.recv(4096)
            connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\n[\n")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=answer_half, args=[listener]).start()
        with pytest.raises(HoloVoiceError, match="broke off after 2 bytes"):
            Address(*listener.getsockname()).fetch("/trace")


def test_health_is_public_and_the_rest_needs_loopback_or_the_token(server):
    status, body = get(server, "/healthz", Host="example.test")
    assert (status, json.loads(body)["status"]) == (200, "ok")
    assert b"holovoice_worker_up 1.0" in get(server, "/metrics")[1]
    for path in ("/metrics", "/trace"):
        assert get(server, path, Host="example.test")[0] == 401
        assert get(server, path, Origin="http://example.test", Authorization="Bearer wrong")[0] == 401
    assert get(server, "/metrics", Host="example.test", Authorization="Bearer open-sesame")[0] == 200
    assert get(server, "/nothing")[0] == 404


def test_a_running_server_is_dumped_and_a_killed_ones_file_is_reported(vocabulary_file, tmp_path):
    with running_server("--commands", vocabulary_file, "--trace", tmp_path / "a.json", "--trace-words") as server:
        speak(server, "Next step.")
        speak(server, "What time is it?")
        dumped = cli("trace", "dump", server.address, "--output", tmp_path / "b.json")
        live = cli("trace", "report", server.address, "--json")
        port = Address.parse(server.address).port
        assert "cannot listen" in cli("serve", "--port", port, "--trace", tmp_path / "a.json").stderr
        assert 429 in [get(server, "/trace")[0] for _ in range(30)]
        server.process.kill()
    assert dumped.returncode == 0
    assert [each.text for each in read_trace_file(tmp_path / "b.json").utterances] == ["Next step.", "What time is it?"]
    assert json.loads(live.stdout)["outcomes"] == {"command": 1, "rejected": 1}

    done = cli("trace", "report", tmp_path / "a.json", "--json")
    figures = json.loads(done.stdout)
    assert "has no ending" in done.stderr
    assert 0 < figures["command_ms"]["p50"] <= figures["reply_ms"]["p95"]
    assert (figures["settings"]["model"], figures["machine"]["cpu"] != "") == ("base.en", True)
    refused = cli("trace", "report", tmp_path / "a.json", "--html", tmp_path / "b.json")
    assert (refused.returncode, len(read_trace_file(tmp_path / "b.json").utterances)) == (1, 2)


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_answers_go_on_with_a_full_disk_and_a_collector_that_hangs(vocabulary_file, capfd):
    with socket.create_server(("127.0.0.1", 0)) as deaf:
        sinks = "--trace", "/dev/full", "--otlp", f"http://127.0.0.1:{deaf.getsockname()[1]}"
        with running_server("--commands", vocabulary_file, *sinks) as server:
            for _ in range(2):
                assert "command" in [event["type"] for event in speak(server, "Next step.")]
    said = capfd.readouterr().err
    assert "/dev/full are being lost: No space left" in said
    assert "never reached the collector" in said
