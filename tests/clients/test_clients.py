"""Both clients against the real server."""

import io
import socket

import psutil
import pytest
from support import running_server

from holovoice.holo_bridge._address import Address
from holovoice.reports._reader import read_trace

SLOW = {"lost_after_ms": 10_000, "max_age_ms": 30_000}  # a busy test machine is no lost server


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as holder:
        return holder.getsockname()[1]


@pytest.mark.parametrize("runtime", ["dotnet", "mono", "chromium"])
def test_a_spoken_command_has_its_target_its_reply_and_the_clients_trace_points(start_app, server, runtime):
    app = start_app(runtime, server.address, **SLOW)
    session = app.until("welcome")["session"]
    app.order("look", "valve")
    app.speak("Show the engine.")
    command = app.until("command", "rejected")
    assert (command["slots"], command["target"]) == ({"part": "engine"}, "valve")
    app.until("sound")
    app.until("reply_end")
    trace = read_trace(io.BytesIO(Address.parse(server.address).fetch("/trace")), "the dump")
    (turn,) = (each for each in trace.utterances if each.session == session and each.outcome == "command")
    assert None not in (turn.applied_ms, turn.playback_ms, turn.clock_error_ms, turn.applied_frame)


def test_both_clients_come_back_after_twenty_restarts_with_what_they_had(start_app, port):
    address = f"ws://127.0.0.1:{port}/v1"
    with running_server("--port", port):
        apps = [start_app(runtime, address, **SLOW).connected() for runtime in ("dotnet", "chromium")]
        for app in apps:
            app.order("keywords", "tools", "open the hatch")
            app.order("document", "tools", "<broken")
            app.order("keywords", "off", "sleep now")
            app.order("disable", "off")
            for anchor, ttl_ms, name in (
                ("bay", 3_600_000, "fuel pump"),
                ("brief", 900, "valve"),
                ("left", 10**7, "fan"),
            ):
                app.order("anchor", anchor, ttl_ms)
                app.order("object", name[0] + anchor, name, anchor)
            app.order("remove", "left")
            app.until("error", id="tools")
    for turn in range(20):
        with running_server("--port", port) as server:
            for app in apps:
                app.connected()
                app.speak("Open the hatch.") if turn % 10 == 0 else app.order("text", "open the hatch")
                assert app.until("command", "rejected")["vocabulary"] == "tools"
                meanings = map(app.meaning_of, ("sleep now", "show the valve", "show the fan", "show the fuel pump"))
                assert list(meanings) == [None, None, None, "Show"]
            if turn % 2:
                server.process.kill()
    assert [len(app.seen("command")) for app in apps] == [40, 40]
    errors = [[each["code"] for each in app.seen("error") if each["code"] != "shutting_down"] for app in apps]
    assert errors == [["bad_vocabulary"]] * 2


@pytest.mark.parametrize("runtime", ["dotnet", "chromium"])
def test_a_server_that_falls_silent_is_noticed_and_what_was_said_meanwhile_never_fires(start_app, runtime):
    with running_server() as server:
        app = start_app(runtime, server.address).connected()
        app.order("dictate")
        app.until("dictation")
        (frozen := psutil.Process(server.process.pid)).suspend()
        try:
            app.order("text", "reset the scene")
            assert app.until("status")["message"] == "the server has fallen silent"
            assert app.until("dictation")["reason"] == "disconnected"
            app.order("text", "hide the cube")
        finally:
            frozen.resume()
        assert app.connected().meaning_of("undo that") == "Undo"


def test_nothing_stale_fires_after_a_headset_has_slept(start_app, server):
    app = start_app("dotnet", server.address).connected()
    app.order("keywords", "tools", "open the hatch")
    app.speak("Next step.")
    app.until("speech")
    (asleep := psutil.Process(app.process.pid)).suspend()
    with pytest.raises(psutil.TimeoutExpired):
        asleep.wait(3.5)  # the wall clock that tells of sleep has no virtual form
    asleep.resume()
    assert app.until("status")["state"] == "lost"
    assert app.connected().meaning_of("open the hatch") == "open the hatch"
    assert len(app.seen("command")) == 1


@pytest.mark.parametrize("runtime", ["dotnet", "mono"])
@pytest.mark.parametrize("layer", ["address", "unity"])
def test_a_frame_allocates_nothing(start_app, server, runtime, layer):
    app = start_app(runtime, **{layer: server.address}, **SLOW)
    app.until("welcome")
    app.order("sample") if layer == "unity" else app.order("look", "valve")
    app.meaning_of("take a picture")

    def allocated_by(frame):
        while True:
            app.order("allocated")
            if (count := app.until("allocated"))["frame"] >= frame:
                return count

    first = allocated_by(allocated_by(0)["frame"] + 20)
    assert allocated_by(first["frame"] + 150)["bytes"] == first["bytes"] > 0
