"""Dictate a long reading to a server, as fast as it takes it, and watch the memory of its processes."""

import argparse
import asyncio
from pathlib import Path

import psutil
from _corpus import clips
from _server import server

from holovoice import Client
from holovoice._arrays import SAMPLE_RATE, to_pcm


def memory_mb() -> float:
    return sum(each.memory_full_info().pss for each in psutil.Process().children(recursive=True)) / 1e6


async def dictate(address: str, labels: Path) -> None:
    words = 0
    seconds = 0
    helped = asyncio.Event()

    async def read() -> None:
        nonlocal words
        async for event in client:
            words += len(event["text"].split()) if event.get("final") else 0
            if event["type"] == "help":
                helped.set()

    async with Client(address) as client:
        reader = asyncio.create_task(read())
        await client.dictate()
        for audio in (clip.audio() for clip in clips(labels)):
            for first in range(0, len(audio), SAMPLE_RATE):
                await client.send_audio(
                    to_pcm(piece := audio[first : first + SAMPLE_RATE]), time_us=round(seconds * 1e6)
                )
                seconds += len(piece) / SAMPLE_RATE
            helped.clear()
            await client.help()  # it is answered after the audio before it
            await helped.wait()
            await asyncio.sleep(1)  # what the last window freed is returned in the first pause
            print(f"{seconds / 60:3.0f} minutes: {words} words, {memory_mb():.0f} MB", flush=True)
        reader.cancel()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path, help="a .jsonl file in a corpus folder")
    with server() as address:
        asyncio.run(dictate(address, parser.parse_args().labels))


if __name__ == "__main__":
    main()
