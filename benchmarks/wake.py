"""Join one person's wake word to another's command, in one breath or after a pause. Then leave the wake word out."""

import numpy as np
from _corpus import clips, corpus_arguments, loudness
from _scoring import Score, replayer

from holovoice._arrays import SAMPLE_RATE
from holovoice.runtime.messages._events import State

PAUSES_S = (0.05, 0.2, 0.5, 1.5)


def voice(audio: np.ndarray) -> tuple[int, int]:
    powers = np.convolve(audio**2, np.ones(SAMPLE_RATE // 100), "same")
    return np.flatnonzero(powers > powers.max() / 300)[[0, -1]]


def main() -> None:
    parser = corpus_arguments(__doc__, 80)
    parser.add_argument("--talk", type=int, default=3, metavar="FILES", help="of reading, to count false wakings in")
    args = parser.parse_args()
    wakes = clips(args.corpus / "wake.jsonl")[: args.count]
    for name in ("keywords", "orders"):
        driver = replayer(args.vocabularies / f"{name}.yaml", wake_word=wakes[0].text)
        joined = Score()
        without = Score()
        for number, (wake, clip) in enumerate(zip(wakes, clips(args.corpus / f"{name}.jsonl"), strict=False)):
            first, second = (audio * (0.1 / loudness(audio)) for audio in (wake.audio(), clip.audio()))
            pause = np.zeros(round(PAUSES_S[number % len(PAUSES_S)] * SAMPLE_RATE))
            audio = np.concatenate([first[: voice(first)[1]], pause, second[voice(second)[0] :]])
            joined.add(driver, clip._replace(speech_end=None), audio)
            without.add(driver, clip._replace(expected=[]), second)
        print(f"{name}, after the wake word: {joined}; without it, {without.wrong} commands", flush=True)
    woken = minutes = 0
    for clip in clips(args.corpus / "talk.jsonl")[: args.talk]:
        events = Score().add(driver, clip, audio := clip.audio())
        woken += sum(isinstance(event, State) and event.listening for event in events)
        minutes += len(audio) / SAMPLE_RATE / 60
    print(f"talk: woken {woken} times in {minutes:.0f} minutes")


if __name__ == "__main__":
    main()
