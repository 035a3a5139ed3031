"""Measure what recording costs a server, and how long an hour's trace takes to report.

Two servers take turns with one headset, which gives a command every five seconds. One writes a trace, and the other
has all recording taken out. The hour is that trace, repeated.
"""

import argparse
import asyncio
import json
import statistics
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from _server import HOLOVOICE, patched

from holovoice import Client
from holovoice._arrays import from_pcm, to_pcm
from holovoice.runtime.drivers._demo import record
from holovoice.tts._engines import prepare_voice

ROUND_S = 5
FRAME_RATE = 60
WARM_ROUNDS = 3


async def cpu_percent(address: str, pid: int, pcm: bytes, rate: int) -> float:
    """Of the server and its worker, from Linux's count in nanoseconds."""

    def used_s() -> float:
        processes = [psutil.Process(pid), *psutil.Process(pid).children()]
        return sum(time.clock_gettime((~process.pid << 3) | 2) for process in processes)  # each one's CPU clock

    async def report(client: Client) -> None:
        async for event in client:
            if event["type"] == "command":
                await client.applied(event)
            elif event["type"] == "reply_audio" and not event["index"]:
                await client.playing(event)

    async with Client(address, rate=rate) as client:
        reporter = asyncio.create_task(report(client))
        zero_s = time.perf_counter()
        before_s = used_s()
        for frame in range(ROUND_S * FRAME_RATE):
            await asyncio.sleep(zero_s + (frame + 1) / FRAME_RATE - time.perf_counter())
            await client.send_audio(pcm[frame * rate // FRAME_RATE * 2 : (frame + 1) * rate // FRAME_RATE * 2])
            await client.send_frame(frame)
        reporter.cancel()
        return 100 * (used_s() - before_s) / ROUND_S


def measure_cost(trace: Path, rounds: int) -> None:
    script = record(["Undo that."], prepare_voice(None, "en"))
    speech = from_pcm(script.lines[0][1])
    audio = np.random.default_rng(0).normal(0, 1e-4, ROUND_S * script.rate)
    audio[script.rate : script.rate + len(speech)] += speech
    with ExitStack() as stack:
        servers = []
        for flags, patch in ((["--trace", trace], None), ([], "untraced")):
            command = [*HOLOVOICE, "serve", "--port", "0", *flags]
            server = subprocess.Popen(command, env=patched(patch), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
            stack.callback(stack.enter_context(server).terminate)
            servers.append((server.stdout.readline().decode().split()[-1], server.pid))
        pairs = [
            [asyncio.run(cpu_percent(*server, to_pcm(audio), script.rate)) for server in servers]
            for _ in range(WARM_ROUNDS + rounds)
        ][WARM_ROUNDS:]
    costs = [traced - untraced for traced, untraced in pairs]
    print(
        f"recording costs {statistics.fmean(costs):.2f}% of a core (standard error "
        f"{statistics.stdev(costs) / rounds**0.5:.2f}), on top of {statistics.fmean(b for _, b in pairs):.1f}%"
    )


def measure_report(trace: Path) -> None:
    first, *events, last = json.loads(trace.read_bytes())
    frames = [event["ts"] for event in events if event["name"] == "audio"]
    span_us = max(frames) - min(frames)
    copies = -(-3600 * FRAME_RATE // len(frames))
    hour = trace.with_name("hour.json")
    with hour.open("w") as file:
        file.write(f"[\n{json.dumps(first)},\n")
        for _ in range(copies):
            for event in events:
                file.write(f"{json.dumps(event, separators=(',', ':'))},\n")
                event["ts"] += span_us
                if event["name"] == "utterance":
                    event["args"]["speech_end_us"] += span_us
        file.write(f"{json.dumps(last)}\n]\n")
    page = hour.with_suffix(".html")
    began = time.perf_counter()
    command = [*HOLOVOICE, "trace", "report", hour, "--json", "--html", page, "--csv", hour.with_suffix(".csv")]
    figures = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    print(
        f"{copies * len(frames) / FRAME_RATE / 60:.0f} minutes, "
        f"{figures['total_ms']['count']} commands, "
        f"{hour.stat().st_size / 1e6:.0f} MB: reported with its page and table in {time.perf_counter() - began:.1f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=24)
    args = parser.parse_args()
    with TemporaryDirectory() as folder:
        measure_cost(Path(folder) / "trace.json", args.rounds)
        measure_report(Path(folder) / "trace.json")


if __name__ == "__main__":
    main()
