"""Calibrate in one simulated room. In others, speak keywords from a mouth that has slipped, and from 1 m away."""

from collections import Counter
from pathlib import Path

import numpy as np
import soundfile
from _corpus import below, clips, corpus_arguments, stretch
from _rooms import ARRAYS, FIVE_CHANNELS, MOUTH, Room, captured, heard, towards
from _scoring import Score, replayer, wearing

from holovoice._arrays import SAMPLE_RATE
from holovoice.audio._calibration import Calibrator
from holovoice.audio.array._profile import Profile
from holovoice.runtime._audio_setup import AudioSetup
from holovoice.runtime.messages._events import Command, Rejected

SLIP_M = 0.004  # the standard deviation along each axis
TALK_DB = 12  # by which the wearer is louder than a bystander who goes on talking


def calibrated(array: str, corpus: Path) -> Profile:
    calibration = Calibrator()
    response = Room.numbered(1001, (array,)).response(MOUTH)
    for clip in clips(corpus / "dictation.jsonl")[:3]:
        audio = captured(heard(clip.audio(), response), np.random.default_rng(0))
        calibration.begin("simulated", SAMPLE_RATE, audio.shape[1])
        for block in np.array_split(audio, len(audio) // SAMPLE_RATE + 1):
            calibration.add(block)
    return calibration.profile()


def main() -> None:
    parser = corpus_arguments(__doc__, 150)
    parser.add_argument("--arrays", nargs="+", choices=ARRAYS, default=FIVE_CHANNELS)
    parser.add_argument("--snr", type=float, default=10, help="dB of kitchen noise, in the noisy trials")
    args = parser.parse_args()
    driver = replayer(args.vocabularies / "keywords.yaml")
    profiles = {a: calibrated(a, args.corpus) for a in args.arrays}
    kitchen = soundfile.read(args.corpus / "kitchen.flac")[0]
    talk = clips(args.corpus / "talk.jsonl")[0].audio()
    scores = {}
    strangers = Counter()
    fired = Counter()
    for number, clip in enumerate(clips(args.corpus / "keywords.jsonl")[: args.count]):
        room = Room.numbered(number, tuple(args.arrays))
        rng = np.random.default_rng(number)
        word = np.pad(clip.audio(), (3 * SAMPLE_RATE // 2, SAMPLE_RATE))
        azimuth = rng.uniform(-180, 180)
        beside = room.response(towards(azimuth, 1, rng.uniform(-0.3, 0.1)))
        own = heard(word, room.response(MOUTH + rng.normal(0, SLIP_M, 3)))
        trials = {
            "the wearer": own,
            "the wearer, in noise": own + below(own, heard(stretch(kitchen, len(word), rng), beside), args.snr),
            "the wearer, over talk": own + below(own, heard(stretch(talk, len(word), rng), beside), TALK_DB),
            "a bystander": heard(word, beside),
        }
        wearing(driver, AudioSetup(profile=profiles[room.array]))
        for name, sound in trials.items():
            events = scores.setdefault(name, Score()).add(driver, clip._replace(speech_end=None), captured(sound, rng))
            reasons = {each.reason for each in events if isinstance(each, Rejected)}
            fired[name] += (has_fired := any(isinstance(each, Command) for each in events))
            strangers[name] += reasons == {"bystander"} and not has_fired
    for name, score in scores.items():
        print(f"{name}: {score}; {fired[name]} fired; {strangers[name]} taken for a bystander")


if __name__ == "__main__":
    main()
