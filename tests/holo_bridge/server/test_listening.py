import asyncio
import json

import pytest
from scenes import ROOM, mixed, profile, spoken
from support import PATIENCE_S, VOCABULARY, cli, connected, headset, hello, recording

import holovoice
from holovoice import Assistant, Client, HoloVoiceError, Reply
from holovoice._arrays import SAMPLE_RATE, to_pcm

FIVE = {"rate": SAMPLE_RATE, "channels": 5, "format": "s16le", "mics": ROOM.mics}


async def until(client, kind):
    async with asyncio.timeout(PATIENCE_S):
        return await anext(event async for event in client if event["type"] == kind)


def test_a_client_switches_modes_and_is_told_the_state_and_level(server):
    with headset(server.address, listen={"levels": True}) as client:
        assert (client.log[0]["state"]["mode"], client.log[0]["state"]["listening"]) == ("always", True)
        client.send(type="listen", wake_word="computer")
        assert client.until("state").items() >= {"mode": "wake_word", "listening": False, "muted": False}.items()
        client.stream(recording(0.3, "Take a picture.", 1.5, "Computer, take a picture.", 1))
        assert [client.until("command", "rejected")["type"] for _ in range(2)] == ["rejected", "command"]
        assert -30 < max(each["peak_db"] for each in client.log if each["type"] == "level") <= 0
        assert [each["listening"] for each in client.log if each["type"] == "state"] == [False, True]


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"mode": "wake_word"}, "needs a wake word"), ({"mode": "sometimes"}, "mode"), ({"wake_word": "stop"}, "command")],
)
def test_a_bad_change_is_refused_and_changes_nothing(server, change, cause):
    with headset(server.address) as client:
        client.send(type="listen", **change)
        assert cause in client.until("error")["message"]
        client.stream(recording(0.3, "Take a picture.", 1))
        assert client.until("command", "rejected")["type"] == "command"


def test_positions_that_do_not_match_the_channels_are_refused_with_both_counts(server):
    with connected(server.address) as client:
        client.send(**hello(audio={**FIVE, "channels": 2}))
        assert (
            client.until("error", "welcome")["message"] == "`mics` places 5 microphones, but the audio has 2 channels"
        )


def test_speech_tells_the_client_to_stop_playing(server):
    with headset(server.address) as client:
        client.send(type="say", text="This goes on for a good while. " * 50)
        client.until("audio")
        client.stream(recording(0.3, "Wait a moment.", 1))
        assert client.until("reply_end")["interrupted"]


def test_an_array_a_profile_placed_replies_and_a_recording_from_python(tmp_path):
    (tmp_path / "app.yaml").write_text(VOCABULARY.replace("Next: {data", "Next: {reply_position: [0, 1, -2], data"))
    assistant = Assistant(tmp_path / "app.yaml", record=tmp_path / "tapes")
    assistant.on("Photo")(lambda command: Reply("Smile.", position=(1, 0, command.direction["elevation_deg"] < 0)))
    wearer = {"holovoice_profile": 1, "mouth": profile().mouth}

    async def run():
        async with (
            assistant.serving(port=0) as address,
            Client(address, channels=5, mics=ROOM.mics, profile=wearer) as client,
        ):
            await client.send_audio(to_pcm(mixed(spoken(0.5, "Next step.", 1.5, azimuth=50))))
            assert (await until(client, "rejected"))["reason"] == "bystander"
            await client.send_audio(to_pcm(mixed(spoken(0.5, "Take a picture.", 1))))
            assert (await until(client, "reply_start"))["position"] == [1, 0, 1]
            await client.send_text("next step")
            assert (await until(client, "reply_start"))["position"] == [0, 1, -2]
            await client.say("Over here.", position=[-3, 0, 0.5])
            assert (await until(client, "reply_start"))["position"] == [-3, 0, 0.5]
            await client.listen(muted=True)
            assert (await until(client, "state"))["muted"]

    asyncio.run(run())
    replayed = map(json.loads, cli("replay", "--json", tmp_path / "tapes").stdout.splitlines())
    outcomes = [each.get("intent") or each["reason"] for each in replayed if each["type"] in ("command", "rejected")]
    assert outcomes == ["bystander", "Photo", "Next"]


@pytest.mark.parametrize("position", [(1, 2), "abc", (0, 0, float("nan")), 5])
def test_a_bad_position_is_refused(position):
    with pytest.raises(HoloVoiceError, match="three numbers"):
        holovoice.Reply("Here.", position=position)
