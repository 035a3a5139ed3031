"""The share of a core that five channels at 48 kHz take, with a profile. For latency, see `latency.py --array`."""

import argparse
import time

import numpy as np
import soxr
from _rooms import LOUDSPEAKER, MOUTH, Room, captured, heard

from holovoice._arrays import SAMPLE_RATE, from_pcm
from holovoice.audio._calibration import Calibrator
from holovoice.audio._front_end import FrontEnd
from holovoice.runtime.drivers._demo import SCRIPT, record
from holovoice.runtime.session._audio_input import RING_SAMPLES
from holovoice.tts._engines import prepare_voice

STREAM_RATE = 48_000
CHUNK = 800


def share_of_core(audio: np.ndarray, mouth: np.ndarray, reply: np.ndarray | None) -> float:
    front_end = FrontEnd(STREAM_RATE, 5, RING_SAMPLES, mouth)
    audio = soxr.resample(audio, SAMPLE_RATE, STREAM_RATE)
    began = time.process_time()
    sent = 0
    for first in range(0, len(audio), CHUNK):
        if reply is not None and sent < min(len(reply), first // 3 + SAMPLE_RATE // 5):
            front_end.play(reply[sent : sent + SAMPLE_RATE // 16], is_first=not sent)
            sent += SAMPLE_RATE // 16
        front_end.write(audio[first : first + CHUNK], 0)
        front_end.analyse()
    return (time.process_time() - began) * STREAM_RATE / len(audio)


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    room = Room.numbered(2)
    rng = np.random.default_rng(0)
    script = record(SCRIPT, prepare_voice(None, "en"))
    speech = soxr.resample(from_pcm(b"".join(pcm for _, pcm in script.lines)), script.rate, SAMPLE_RATE)
    wearer = captured(heard(speech, room.response(MOUTH)), rng)
    echo = captured(heard(np.pad(speech, (SAMPLE_RATE // 10, 0)), room.response(LOUDSPEAKER)), rng)
    (calibration := Calibrator()).begin("simulated", SAMPLE_RATE, 5)
    for block in np.array_split(wearer, len(wearer) // SAMPLE_RATE + 1):
        calibration.add(block)
    mouth = calibration.profile().gains()
    loads = {
        "silence": (rng.normal(0, 1e-4, wearer.shape).astype(np.float32), None),
        "unbroken speech": (wearer, None),
        "an unbroken reply": (echo, speech),
        "speech over a reply": (echo[: len(wearer)] + np.roll(wearer, 3 * SAMPLE_RATE, axis=0), speech),
    }
    for name, (audio, reply) in loads.items():
        print(f"{name}: {np.median([share_of_core(audio, mouth, reply) for _ in range(5)]):.1%} of a core")


if __name__ == "__main__":
    main()
