"""Time `say`, from sending a new sentence to its first audible sample, beside `piper-tts` with the same voice."""

import argparse
import asyncio
import json
import statistics
import subprocess
import time

import numpy as np
from _server import server

from holovoice import Client
from holovoice.models.piper._catalog import DEFAULT_VOICE, piper_files

AUDIBLE = 328  # -40 dBFS
SENTENCES = [
    template.format(part)
    for part in ("fuel pump", "second bolt", "left bracket", "cooling fan", "drive belt")
    for template in (
        "Now remove the {}.",
        "I could not find the {} here.",
        "The {} is behind the rear panel.",
        "Check that the {} is clean and dry.",
    )
]
PIPER = """
import json, sys, time, numpy, piper
voice, times = piper.PiperVoice.load(sys.argv[1]), []
for text in ["Warm up.", *sys.argv[3:]]:
    time.sleep(0.3)
    began, chunk = time.perf_counter(), next(iter(voice.synthesize(text)))
    made_s, samples = time.perf_counter() - began, numpy.abs(chunk.audio_int16_array.astype(int))
    times.append(made_s + (samples > int(sys.argv[2])).argmax() / chunk.sample_rate)
print(json.dumps(times[1:]))
"""


async def ours(address: str) -> list[float]:
    times = []
    async with Client(address) as client:
        for text in SENTENCES:
            await asyncio.sleep(0.3)
            began = time.perf_counter()
            await client.say(text)
            audio = await anext(event async for event in client if event["type"] == "reply_audio")
            lead = (np.abs(np.frombuffer(audio["pcm"], "<i2").astype(int)) > AUDIBLE).argmax()
            times.append(time.perf_counter() - began + lead / client.welcome["reply_audio"]["rate"])
            await client.hush()
            await anext(event async for event in client if event["type"] == "reply_end")
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--piper", metavar="PYTHON", help="the Python of an environment that has piper-tts")
    args = parser.parse_args()
    with server() as address:
        print(f"HoloVoice: p50 {1000 * statistics.median(asyncio.run(ours(address))):.0f} ms")
    if args.piper:
        command = [args.piper, "-c", PIPER, piper_files(DEFAULT_VOICE).fetch(), str(AUDIBLE), *SENTENCES]
        print(f"piper-tts: p50 {1000 * statistics.median(json.loads(subprocess.check_output(command))):.0f} ms")


if __name__ == "__main__":
    main()
