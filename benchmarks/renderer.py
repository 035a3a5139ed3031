"""Run a stand-in renderer on the server's cores, and count the frames that it misses. Linux only.

It has a thread on each core, and each needs half of every frame. It runs alone, then while commands are spoken with
the frame budget on, and then with it off.
"""

import argparse
import asyncio
import io
import math
import multiprocessing
import os
import time
from contextlib import contextmanager

import numpy as np
from _server import server

from holovoice import Client
from holovoice._arrays import from_pcm, to_pcm
from holovoice.holo_bridge._address import Address
from holovoice.reports._reader import read_trace
from holovoice.reports._report import distribution_of
from holovoice.runtime.drivers._demo import record
from holovoice.tts._engines import prepare_voice

SAID = ("Undo that.", "Show me the engine.", "Make it bigger.", "Rotate the cube ninety degrees.")
TURN_S = 3
SHARE = 0.5


def render(core: int, zero_s: float, rate: float, frames: int, missed: multiprocessing.Queue) -> None:
    """A frame that is not done by the next refresh is missed, and so is the one whose slot it took."""
    os.setsid()  # as an app that was started elsewhere has
    os.sched_setaffinity(0, {core})
    frame = 0
    shown = set()
    while frame < frames:
        time.sleep(max(0, zero_s + frame / rate - time.perf_counter()))
        began = time.thread_time()
        while time.thread_time() - began < SHARE / rate:
            pass
        following = math.ceil((time.perf_counter() - zero_s) * rate)
        shown |= {frame} if following == frame + 1 else set()
        frame = following
    missed.put(set(range(frames)) - shown)


@contextmanager
def rendering(rate: float, seconds: int, results: list[float]):
    zero_s = time.perf_counter() + 1
    frames = round(seconds * rate)
    missed = multiprocessing.Queue()
    cores = sorted(os.sched_getaffinity(0))
    for core in cores:
        multiprocessing.Process(target=render, args=(core, zero_s, rate, frames, missed), daemon=True).start()
    yield zero_s
    results.append(100 * len(set().union(*(missed.get() for _ in cores))) / frames)


async def speak(address: str, pcm: bytes, hertz: int, rate: float, zero_s: float, has_budget: bool) -> str:
    async with Client(address, rate=hertz, frame_rate=rate, local_renderer=has_budget) as client:
        for frame in range(1, int(len(pcm) / 2 / hertz * rate)):
            await asyncio.sleep(zero_s + frame / rate - time.perf_counter())
            first, last = (int(each / rate * hertz) for each in (frame - 1, frame))
            await client.send_audio(pcm[2 * first : 2 * last], time_us=round((zero_s + first / hertz) * 1e6))
            await client.send_frame(frame, time_us=round((zero_s + frame / rate) * 1e6), work_us=SHARE / rate * 1e6)
        return client.welcome["session"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--seconds", type=int, default=30)
    parser.add_argument("--rates", type=float, nargs="+", default=[60, 90])
    args = parser.parse_args()
    script = record(SAID, prepare_voice(None, "en"))
    audio = np.random.default_rng(0).normal(0, 1e-4, args.seconds * script.rate)
    for turn, start in enumerate(range(1, args.seconds - TURN_S + 1, TURN_S)):
        speech = from_pcm(script.lines[turn % len(SAID)][1])
        audio[start * script.rate :][: len(speech)] += speech
    with server() as address:
        for rate in args.rates:
            measure(address, to_pcm(audio), script.rate, rate, args.seconds)


def measure(address: str, pcm: bytes, hertz: int, rate: float, seconds: int) -> None:
    missed: list[float] = []
    with rendering(rate, seconds, missed):
        pass
    print(f"{rate:g} Hz alone: {missed[-1]:.2f}% of frames missed", flush=True)
    for has_budget in (True, False):
        with rendering(rate, seconds, missed) as zero_s:
            session = asyncio.run(speak(address, pcm, hertz, rate, zero_s, has_budget))
        trace = read_trace(io.BytesIO(Address.parse(address).fetch("/trace")), "the dump")
        ticks = trace.stages["stall"]
        late = distribution_of(
            [ms for at, ms in zip(ticks.times_us, ticks.values, strict=True) if at > (zero_s + 1) * 1e6]
        )
        answers = distribution_of([each.total_ms for each in trace.timed if each.session == session])
        print(
            f"{rate:g} Hz, budget {'on' if has_budget else 'off'}: {missed[-1]:.2f}% missed; ticks {late.p99} ms late "
            f"at p99; {answers.count} answers, p50 {answers.p50:.0f} ms",
            flush=True,
        )


if __name__ == "__main__":
    main()
