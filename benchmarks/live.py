"""How long a server takes to change a client's 1,000 keywords, and to forget an anchor."""

import argparse
import asyncio
import random
import time
from collections.abc import Awaitable

import numpy as np
from _server import server

from holovoice import Client

VERBS = ("open", "close", "show", "hide", "lock", "check", "start", "stop", "rotate", "select")
KINDS = ("left", "right", "upper", "lower", "main", "spare", "inner", "outer", "front", "rear", "red", "blue")
PARTS = ("valve", "pump", "panel", "manager", "filter", "gauge", "motor", "cable", "sensor", "bracket", "fan", "hatch")
ROUNDS = 20
TTL_MS = 200


async def until(client: Client, kind: str, request: Awaitable[None]) -> float:
    began = time.perf_counter()
    await request
    async for event in client:
        assert event["type"] != "error", event
        if event["type"] == kind:
            break
    return 1000 * (time.perf_counter() - began)


async def measure(address: str) -> None:
    phrases = [f"{a} {b} {c}" for a in VERBS for b in KINDS for c in PARTS]
    rng = random.Random(0)
    times: dict[str, list[float]] = {"1,000 keywords ready": [], "an anchor lost": [], "an anchor expired": []}
    async with Client(address) as client:
        for _ in range(ROUNDS):
            objects = [{"id": part, "name": part, "anchor": "bay"} for part in PARTS]
            ready = await until(client, "vocabulary_ready", client.vocabulary("a", keywords=rng.sample(phrases, 1000)))
            await client.scene(anchors=[{"id": "bay"}], objects=objects)
            lost = await until(client, "anchor_gone", client.scene(anchors=[{"id": "bay", "tracked": False}]))
            placed = client.scene(anchors=[{"id": "bay", "ttl_ms": TTL_MS}], objects=objects)
            expired = await until(client, "anchor_gone", placed) - TTL_MS
            for each, time_ms in zip(times.values(), (ready, lost, expired), strict=True):
                each.append(time_ms)
    for name, each in times.items():
        print(f"{name}: {np.median(each):.0f} ms at the median, and {max(each):.0f} at most")


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    with server() as served:
        asyncio.run(measure(served))
