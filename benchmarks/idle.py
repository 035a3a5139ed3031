"""Measure a server's warm start, and its memory and CPU while one headset streams room tone. Linux only."""

import argparse
import json
import struct
import subprocess
import time

import numpy as np
import psutil
from _server import HOLOVOICE
from websockets.sync.client import ClientConnection, connect

RATE = 48_000
FRAME_RATE = 60
SETTLE_S = 15  # for the prepared replies


def stream(socket: ClientConnection, frames: range, zero_s: float) -> None:
    size = RATE // FRAME_RATE
    rng = np.random.default_rng(0)
    for frame in frames:
        time.sleep(max(0, zero_s + frame / FRAME_RATE - time.perf_counter()))
        time_us = frame * 1_000_000 // FRAME_RATE
        socket.send(struct.pack("<qq", frame * size, time_us) + rng.normal(0, 5, size).astype("<i2").tobytes())
        socket.send(json.dumps({"type": "frame", "frame": frame, "time_us": time_us}))


def main() -> None:
    parser = argparse.ArgumentParser(description=f"{__doc__} Other flags go to `holovoice serve`.")
    parser.add_argument("--seconds", type=int, default=20)
    args, flags = parser.parse_known_args()
    began = time.perf_counter()
    command = [*HOLOVOICE, "serve", "--port", "0", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[-1]
            print(f"warm start: {time.perf_counter() - began:.2f} s")
            processes = [psutil.Process(server.pid), *psutil.Process(server.pid).children()]
            with connect(address, proxy=None) as socket:
                audio = {"rate": RATE, "channels": 1, "format": "s16le"}
                socket.send(json.dumps({"type": "hello", "protocol": 1, "audio": audio}))
                zero_s = time.perf_counter()
                stream(socket, range(SETTLE_S * FRAME_RATE), zero_s)
                for process in processes:
                    process.cpu_percent()
                stream(socket, range(SETTLE_S * FRAME_RATE, (SETTLE_S + args.seconds) * FRAME_RATE), zero_s)
                for name, process in zip(("server", "worker"), processes, strict=True):
                    memory_mb = process.memory_full_info().pss / 1e6
                    print(f"{name}: {process.cpu_percent():.1f}% of a core, {memory_mb:.0f} MB (PSS)")
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
