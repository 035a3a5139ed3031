"""Measure how well events line up for a client on loopback whose clock is hours off and drifts."""

import argparse
import asyncio
import json
import time

from _server import server

from holovoice import Client
from holovoice.holo_bridge._address import Address

OFFSET_US = 7 * 3600 * 10**6
DRIFT = 100e-6


async def mark(address: str, seconds: int) -> None:
    """Each marker's text is its true time, which the server's clock shares."""
    async with Client(address, clock=lambda: round(time.perf_counter() * 1e6 * (1 + DRIFT)) + OFFSET_US) as client:
        for _ in range(seconds * 4):
            await asyncio.sleep(0.25)
            past_us = round(time.perf_counter() * 1e6) - 100_000  # so that its arrival gives nothing away
            await client.mark(str(past_us), time_us=round(past_us * (1 + DRIFT)) + OFFSET_US)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=60)
    args = parser.parse_args()
    with server() as address:
        asyncio.run(mark(address, args.seconds))
        events = json.loads(Address.parse(address).fetch("/trace"))
    errors = [abs(each["ts"] - int(each["args"]["text"])) for each in events if each["name"] == "marker"]
    fit = [each["args"] for each in events if each["name"] == "clock"][-1]
    print(f"{len(errors)} markers, at most {max(errors) / 1000:.2f} ms out; drift found: {fit['drift_ppm']} ppm")


if __name__ == "__main__":
    main()
