"""Orders in simulated rooms, with kitchen noise from one place: fused channels against the best one, and direction."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import soundfile
from _corpus import below, clips, corpus_arguments, stretch
from _rooms import MOUTH, Room, captured, heard, towards
from _scoring import Score, replayer, wearing

from holovoice._arrays import SAMPLE_RATE
from holovoice.audio.array._beamformer import BeamformerInput, beamform
from holovoice.runtime._audio_setup import AudioSetup
from holovoice.runtime.drivers._replay import Replay
from holovoice.runtime.drivers._transcribe import join, transcribe
from holovoice.runtime.messages._events import Command
from holovoice.sync.scheduler._job import run_job

KINDS = ("best single channel", "with positions", "blind", "two channels, blind")
REAL_MICS = tuple((x, 0, 0) for x in (-0.113, 0.036, 0.076, 0.113))


def simulate(driver: Replay, corpus: Path, count: int, snr_db: float, kinds: list[str]) -> None:
    kitchen = soundfile.read(corpus / "kitchen.flac", dtype="float32")[0]
    scores = defaultdict(Score)
    errors = defaultdict(list)
    for number, clip in enumerate(clips(corpus / "orders.jsonl")[:count]):
        room = Room.numbered(number)
        rng = np.random.default_rng(number)
        talker, azimuth = ("the wearer", 0) if number % 2 else ("a talker at 1 m", rng.uniform(-180, 180))
        speech = heard(
            np.pad(clip.audio(), (0, SAMPLE_RATE // 2)), room.response(MOUTH if number % 2 else towards(azimuth, 1))
        )
        source = room.response(towards(azimuth + rng.uniform(30, 330), rng.uniform(1.2, 2.5), -0.4))
        noise = below(speech, heard(stretch(kitchen, len(speech) + SAMPLE_RATE, rng), source)[SAMPLE_RATE:], snr_db)
        audio = captured(speech + noise, rng)
        best = (speech.var(axis=0) / noise.var(axis=0)).argmax()
        channels = dict(zip(KINDS, ([best], slice(5), slice(5), [best, (best + 2) % 5]), strict=True))
        for kind in kinds:
            audio_setup = AudioSetup(room.mics if kind == "with positions" else ())
            events = scores[talker, kind].add(
                wearing(driver, audio_setup), clip._replace(speech_end=None), audio[:, channels[kind]]
            )
            found = [each.direction["azimuth_deg"] for each in events if isinstance(each, Command) and each.direction]
            errors[talker] += [abs((each - azimuth + 180) % 360 - 180) for each in found]
    for (talker, kind), score in scores.items():
        print(f"{talker}, {kind}: {score}")
    for talker, degrees in errors.items():
        if degrees:
            print(f"{talker}: azimuth out by {np.median(degrees):.1f} degrees, p95 {np.percentile(degrees, 95):.1f}")


def run_real(driver: Replay, folder: Path) -> None:
    """Its direction is not documented, so its two halves are compared."""
    recognizer = driver._job_runner._recognizers[0]
    audio = soundfile.read(folder / "kinect-4ch.flac", dtype="float32")[0]
    print("close up:", join(transcribe(recognizer, folder / "close-talk.flac", "en"), "en"))
    for name, mics in (("blind", ()), ("with positions", REAL_MICS)):
        print(f"{name}:", join(transcribe(recognizer, folder / "kinect-4ch.flac", "en", mics), "en"))
    for channel, samples in enumerate(audio.T):
        print(f"channel {channel}:", run_job(recognizer.transcribe(samples.copy(), "en")))
    places = [
        run_job(beamform(BeamformerInput(half, 0, [range(len(half))], 0, REAL_MICS))).location
        for half in np.array_split(audio, 2)
    ]
    print("azimuth of each half:", *(place.azimuth_deg for place in places))


def main() -> None:
    parser = corpus_arguments(__doc__, 120)
    parser.add_argument("--snr", type=float, default=0, help="dB")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    args = parser.parse_args()
    driver = replayer(args.vocabularies / "orders.yaml")
    simulate(driver, args.corpus, args.count, args.snr, args.kinds)
    if (args.corpus / "array").is_dir():
        run_real(driver, args.corpus / "array")


if __name__ == "__main__":
    main()
