"""The JSON Schema of the protocol's text messages, from the types that the server itself uses."""

import sys
from functools import reduce
from operator import or_
from typing import Any, get_args

import msgspec

from holovoice.holo_bridge._framing import PROTOCOL_VERSION
from holovoice.holo_bridge._protocol import ClientMessage, ServerMessage
from holovoice.runtime.messages._events import ReplyAudio


def schema() -> dict[str, Any]:
    sent_as_text = reduce(or_, (kind for kind in get_args(ServerMessage) if kind is not ReplyAudio))
    (client, server), types = msgspec.json.schema_components([ClientMessage, sent_as_text])
    for each in types.values():
        each.pop("description", None)  # they speak of the server's insides
        if "type" in each.get("properties", ()):
            each["required"] = list(dict.fromkeys(["type", *each["required"]]))
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"HoloVoice bridge protocol, version {PROTOCOL_VERSION}",
        "anyOf": [{"$ref": "#/$defs/ClientMessage"}, {"$ref": "#/$defs/ServerMessage"}],
        "$defs": {"ClientMessage": {"anyOf": client["anyOf"]}, "ServerMessage": {"anyOf": server["anyOf"]}, **types},
    }


def schema_text() -> bytes:
    return msgspec.json.format(msgspec.json.encode(schema())) + b"\n"


if __name__ == "__main__":
    sys.stdout.buffer.write(schema_text())
