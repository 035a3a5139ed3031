"""Targets of human keywords under a gaze that moves on, and both pointers of synthesised commands."""

import json
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
import soxr
from _corpus import clips, corpus_arguments
from _scoring import replayer
from _virtual_client import VirtualClient

from holovoice._arrays import SAMPLE_RATE
from holovoice.commands.language._phonemes import phonemes
from holovoice.models._onnx_runtime import OnnxModel
from holovoice.models.piper._catalog import piper_files
from holovoice.runtime.messages._aim import Aim
from holovoice.runtime.messages._events import Command

VOICES = ("en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high")
SENTENCES = (
    *("put that there", "put this here", "move that over there", "connect this to that", "swap this with that"),
    *("copy that one over here", "measure from here to there", "please attach this part to that frame"),
)
POINTING = ("this", "that", "here", "there")
DWELL_S = 0.3
LEAD_S = 0.5
VOICE_FRAME = 256


def targets(corpus: Path, vocabulary: Path, count: int) -> None:
    """The gaze arrives as the word begins, or up to half a second before, and leaves as it ends."""
    driver = replayer(vocabulary)
    rng = np.random.default_rng(0)
    script = [clip for clip in clips(corpus / "keywords.jsonl") if clip.speech_end][:count]
    for jitter_s in (0, 0.1):
        found = []
        for clip in script:
            powers = np.convolve(clip.audio() ** 2, np.ones(SAMPLE_RATE // 100), "same")
            arrives_s = LEAD_S + np.argmax(powers > powers.max() / 100) / SAMPLE_RATE - rng.choice([0, 0.1, 0.5])
            borders_s = (arrives_s, LEAD_S + clip.speech_end)
            visit = VirtualClient(driver)
            audio = np.pad(clip.audio(), (round(LEAD_S * SAMPLE_RATE), SAMPLE_RATE))
            events = visit.hear(audio, lambda time_s, at=borders_s: Aim(int(np.searchsorted(at, time_s))), jitter_s)
            found += [event.target == 1 for event in events if isinstance(event, Command)]
        print(f"keywords, {jitter_s * 1000:.0f} ms of jitter: {sum(found)} of {len(found)} targets right", flush=True)


class TimedVoice:
    """A Piper voice that also tells how long it makes each sound."""

    def __init__(self, name: str, folder: Path) -> None:
        model = onnx.load(source := piper_files(name).fetch())
        lengths = next(node.output[0] for node in model.graph.node if node.op_type == "Ceil")
        model.graph.output.append(onnx.ValueInfoProto(name=lengths))
        onnx.save(model, folder / "timed.onnx")
        self._network = OnnxModel(folder / "timed.onnx")
        self._config = json.loads(Path(f"{source}.json").read_bytes())

    def speak(self, text: str, slowness: float) -> tuple[np.ndarray, list[tuple[float, float]]]:
        table = self._config["phoneme_id_map"]
        rate = self._config["audio"]["sample_rate"]
        words = [phonemes(word, self._config["espeak"]["voice"]).strip() for word in text.split()]
        sounds = "^" + " ".join(words) + "."
        ids = [each for sound in sounds for each in (*table[sound], *table["_"])] + table["$"]
        scales = np.array([0.667, slowness, 0.8], np.float32)
        inputs = {"input": np.array([ids]), "input_lengths": np.array([len(ids)]), "scales": scales}
        audio, lengths = self._network.run(inputs)
        starts_s = np.cumsum([0, *lengths.ravel()])[::2] * VOICE_FRAME / rate
        firsts = np.cumsum([1, *(len(word) + 1 for word in words)])
        spans = [(starts_s[first], starts_s[first + len(word)]) for first, word in zip(firsts, words, strict=False)]
        return soxr.resample(audio.ravel(), rate, SAMPLE_RATE), spans


def two_pointers(folder: Path) -> None:
    """The gaze rests on each object for 300 ms, about its word's middle, and on another at all other times."""
    intents = {f"I{i}": {"data": [{"sentences": [text]}]} for i, text in enumerate(SENTENCES)}
    (folder / "pointing.yaml").write_text(json.dumps({"intents": intents}))
    driver = replayer(folder / "pointing.yaml")
    for name in VOICES:
        voice = TimedVoice(name, folder)
        found = []
        errors_ms = []
        for text, slowness in product(SENTENCES, (0.85, 1, 1, 1.15, 1.3)):
            audio, spans = voice.speak(text, slowness)
            middles = [
                LEAD_S + sum(span) / 2 for word, span in zip(text.split(), spans, strict=True) if word in POINTING
            ]

            def gaze(time_s: float, middles: list[float] = middles) -> Aim:
                distances = np.abs(np.array(middles) - time_s)
                return Aim(int(distances.argmin()) if distances.min() <= DWELL_S / 2 else "elsewhere")

            for event in VirtualClient(driver).hear(np.pad(audio, (round(LEAD_S * SAMPLE_RATE), SAMPLE_RATE)), gaze):
                if isinstance(event, Command):
                    found.append([each.object for each in event.pointers] == [0, 1])
                    errors_ms += [
                        each.time_us / 1000 - 1000 * at for each, at in zip(event.pointers, middles, strict=False)
                    ]
        low, middle, high = np.percentile(errors_ms, [5, 50, 95])
        timing = f"words timed {middle:+.0f} ms out at the median, and 90% from {low:+.0f} to {high:+.0f}"
        print(f"{name}: both pointers right in {sum(found)} of {len(found)} commands; {timing}", flush=True)


def main() -> None:
    args = corpus_arguments(__doc__, 200).parse_args()
    with TemporaryDirectory() as folder:
        two_pointers(Path(folder))
    if args.count:
        targets(args.corpus, args.vocabularies / "keywords.yaml", args.count)


if __name__ == "__main__":
    main()
