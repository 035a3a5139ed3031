"""Replies full of command words come back in simulated rooms, each with its own delay. "Stop" is said over some."""

from collections.abc import Iterator

import numpy as np
from _corpus import clips, corpus_arguments, loudness
from _loudspeaker import FRAME, LOUDNESS, Loudspeaker
from _rooms import LOUDSPEAKER, MOUTH, Room, heard, towards
from _scoring import replayer

from holovoice._arrays import SAMPLE_RATE
from holovoice.runtime._audio_setup import AudioSetup
from holovoice.runtime.messages._events import Command, ReplyEnd

SHORT = ("Yes.", "No.", "Stop.", "Go.", "Left.", "Right.", "Up.", "Down.", "On.", "Off.")
LONG = (
    "Say stop to halt the robot, or go to let it carry on with the next part.",
    "Go left, then go right, and put the cover down on the bench.",
    "Turn it off. Wait until the lift is up. Then turn it on.",
    "Remove the four bolts from the engine cover. Say yes, or no.",
)
REPLIES_IN_A_ROOM = 5
DELAYS_S = (0.04, 0.5)
MOST_DRIFT = 200e-6


def main() -> None:
    parser = corpus_arguments(__doc__, 200)
    parser.add_argument("--gain", type=float, default=0, help="dB by which the echo is louder than the wearer")
    parser.add_argument("--jobs", action="store_true", help="the loudspeaker is 1 m away, not on the headset")
    parser.add_argument("--uncancelled", action="store_true", help="see what happens with no canceller")
    args = parser.parse_args()
    driver = replayer(args.vocabularies / "keywords.yaml", speaks=True)

    def trials(count: int) -> Iterator[tuple[Loudspeaker, np.ndarray, np.random.Generator]]:
        """Every other room has one microphone, and the rest have five."""
        for number in range(0, count, REPLIES_IN_A_ROOM):
            room = Room.numbered(index := number // REPLIES_IN_A_ROOM)
            rng = np.random.default_rng(number)
            places = towards(30, 1, -0.4) if args.jobs else LOUDSPEAKER, MOUTH
            response, mouth = (room.response(place)[:, : 5 if index % 2 else 1] for place in places)
            drift = rng.uniform(-MOST_DRIFT, MOST_DRIFT)
            audio_setup = AudioSetup(cancels_echo=not args.uncancelled)
            speaker = Loudspeaker(driver, response, drift=drift, gain_db=args.gain, audio_setup=audio_setup)
            yield from [(speaker, mouth, rng)] * min(REPLIES_IN_A_ROOM, count - number)

    fired = cut = 0
    for speaker, _, rng in trials(args.count):
        events = speaker.say(rng.choice(LONG if rng.random() < 0.4 else SHORT), rng.uniform(*DELAYS_S))
        fired += any(isinstance(event, Command) for event in events)
        cut += any(isinstance(event, ReplyEnd) and event.interrupted for event in events)
    print(f"{args.count} replies: {fired} fired a command, and {cut} cut themselves short", flush=True)

    stops = [clip for clip in clips(args.corpus / "keywords.jsonl") if "stop" in str(clip.expected).lower()]
    right = 0
    ends_ms = []
    for clip, (speaker, mouth, rng) in zip(stops, trials(min(len(stops), args.count)), strict=False):
        delay_s = rng.uniform(*DELAYS_S)
        word = clip.audio()
        lead = round((delay_s + rng.uniform(0, 1.5)) * SAMPLE_RATE)
        wearer = heard(np.pad(word, (lead, SAMPLE_RATE // 2)), mouth)
        began = speaker.frame
        events = speaker.say(rng.choice(LONG), delay_s, wearer * (LOUDNESS / loudness(wearer)))
        right += [(each.intent, each.slots) for each in events if isinstance(each, Command)] == clip.expected
        powers = np.convolve(word**2, np.ones(SAMPLE_RATE // 100), "same")
        end_s = clip.speech_end or np.flatnonzero(powers > powers.max() / 100)[-1] / SAMPLE_RATE
        ended = next(event.frame for event in events if isinstance(event, ReplyEnd))
        ends_ms.append(1000 * (((ended - began) * FRAME - lead) / SAMPLE_RATE - end_s))
    print(
        f'"stop" over a reply: {right} of {len(ends_ms)} recognised; `reply_end` {np.median(ends_ms):+.0f} ms from '
        f"the word's end at the median, and within 200 ms in {sum(each <= 200 for each in ends_ms)}"
    )


if __name__ == "__main__":
    main()
