import json
import random
import struct

import pytest
from support import hello

from holovoice.holo_bridge._protocol import AudioFormat, ProtocolError, decode_audio, decode_json
from holovoice.holo_bridge._token_bucket import TokenBucket
from holovoice.holo_bridge.pairing._authenticator import Authenticator, PeerInfo
from holovoice.holo_bridge.pairing._token_store import TokenStore
from holovoice.runtime.messages._requests import Say


def test_unknown_fields_are_ignored():
    assert decode_json('{"type": "say", "text": "hi", "colour": [1, {}]}') == Say("hi")


def test_random_damage_is_a_message_or_a_refusal():
    rng, outcomes = random.Random(0), set()
    seeds = [hello(frame_rate=60), {"type": "frame", "frame": 1, "time_us": 2}, {"type": "say", "text": "x", "id": 1}]
    for _ in range(3000):
        text = list(json.dumps(rng.choice(seeds)))
        text[rng.randrange(len(text))] = rng.choice(
            ["", "-", "e999", "null", "[" * 50_000, "\\ud800", '"', "\0", "9" * 400]
        )
        try:
            outcomes.add(type(decode_json("".join(text))).__name__)
        except ProtocolError as refusal:
            outcomes.add(refusal.code)
    assert outcomes == {"Hello", "Frame", "Say", "bad_message", "unknown_type", "unsupported_protocol", "too_large"}


def test_audio_is_interleaved_and_little_endian():
    audio = decode_audio(struct.pack("<qq4h", 5, -7, 16384, 0, -32768, 8192), AudioFormat(48_000, 2, "s16le"))
    assert (audio.index, audio.time_us, audio.samples.tolist()) == (5, -7, [[0.5, 0], [-1, 0.25]])
    with pytest.raises(ProtocolError, match="NaN"):
        decode_audio(struct.pack("<qqf", 0, 0, float("nan")), AudioFormat(48_000, 1, "f32le"))


@pytest.mark.parametrize(
    ("peer", "origins", "needs_token"),
    [
        ("127.0.0.1", [], False),
        ("::ffff:127.0.0.1", ["http://localhost:8765"], False),
        ("::1", ["http://[::1]:8765"], False),
        ("127.0.0.1", ["http://localhost:3000"], True),
        ("127.0.0.1", ["http://localhost.example:8765"], True),
        ("127.0.0.1", ["http://localhost:8765", "null"], True),
        ("127.0.0.1", ["http://localhost:x"], True),
        ("192.0.2.1", [], True),
        ("192.0.2.1", ["http://localhost:8765"], True),
    ],
)
def test_who_needs_a_token(peer, origins, needs_token):
    def is_admitted(offered, token):
        try:
            Authenticator(token, TokenStore()).admit(PeerInfo(peer, 8765, origins), 0, offered)
        except ProtocolError:
            return False
        return True

    assert is_admitted("sésame", "sésame")
    for offered, token in [(None, "sésame"), ("guess", "sésame"), (None, None), ("", None)]:
        assert is_admitted(offered, token) != needs_token


def test_an_allowance_refills_up_to_its_burst():
    rate_limit = TokenBucket(per_second=2, burst=3)
    assert [sum(rate_limit.take(now) for _ in range(10)) for now in (0, 1, 100)] == [3, 2, 3]
