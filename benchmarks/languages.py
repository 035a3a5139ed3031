"""Score commands in German, Spanish and French: recorded sentences as commands, and synthesised ones with slots."""

import argparse
import json
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
import soxr
from _corpus import Clip, clips
from _scoring import Score, replayer

from holovoice._arrays import SAMPLE_RATE, from_pcm
from holovoice.commands.language._number_words import in_words
from holovoice.sync.scheduler._job import iter_parts
from holovoice.tts._engines import prepare_voice
from holovoice.tts._speak import speak_clause

# In each language: a sentence with a part, the parts, one with a number, and one with a decimal.
COMMANDS = {
    "de": ("zeige {part}", "die Pumpe,das Ventil,den Motor,die Karte", "drehe um {n} Grad", "der Druck ist {x} Bar"),
    "es": ("muestra {part}", "la bomba,la válvula,el motor,el mapa", "gira {n} grados", "la presión es {x} bares"),
    "fr": ("montre {part}", "la pompe,la vanne,le moteur,la carte", "tourne de {n} degrés", "la pression est {x} bars"),
}
NUMBERS = (5, 12, 15, 21, 45, 60, 75, 90, 120, 180)
DECIMALS = (0.5, 2.5, 3.8, 7.2, 12.4, 40.1)
LONGEST_COMMAND_S = 14


def score(language: str, sentences: dict[str, str], lists: dict, trials: list[tuple[Clip, np.ndarray]]) -> Score:
    intents = {intent: {"data": [{"sentences": [sentence]}]} for intent, sentence in sentences.items()}
    result = Score()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "commands.yaml")
        path.write_text(json.dumps({"language": language, "intents": intents, "lists": lists}))
        driver = replayer(path)
    for clip, audio in trials:
        result.add(driver, clip, audio)
    return result


def synthesised(language: str, voice_name: str | None) -> Iterator[tuple[Clip, np.ndarray]]:
    show, parts, turn, pressure = COMMANDS[language]
    said = [(show.format(part=part), "Show", {"part": part}) for part in parts.split(",")]
    said += [(turn.format(n=in_words(n, language)[0]), "Turn", {"n": n}) for n in NUMBERS]
    said += [(pressure.format(x=in_words(x, language)[0]), "Pressure", {"x": x}) for x in DECIMALS]
    voice = prepare_voice(voice_name, language).open(steady=True)
    for (text, intent, slots), pace in product(said, (0.9, 1.0)):
        speech = from_pcm(b"".join(iter_parts(speak_clause(voice, text))))
        audio = np.pad(soxr.resample(speech, voice.rate * pace, SAMPLE_RATE), SAMPLE_RATE // 2)
        yield Clip(Path(), [(intent, slots)], text, None), audio


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="?", help="a folder with languages.jsonl")
    parser.add_argument("--voices", nargs=3, default=[None] * 3, help="for de, es and fr (default: the system's)")
    args = parser.parse_args()
    recorded = clips(args.corpus / "languages.jsonl") if args.corpus else []
    for (language, (show, parts, turn, pressure)), voice in zip(COMMANDS.items(), args.voices, strict=True):
        lists = {
            "part": {"values": parts.split(",")},
            "n": {"range": {"from": 1, "to": 360}},
            "x": {"range": {"from": 0, "to": 50, "decimals": 1}},
        }
        sentences = {"Show": show, "Turn": turn, "Pressure": pressure}
        print(f"{language}, synthesised: {score(language, sentences, lists, list(synthesised(language, voice)))}")
        own = [each for each in recorded if each.language == language]
        trials = [(each._replace(expected=[(each.path.stem, {})]), each.audio()) for each in own]
        if trials := [each for each in trials if len(each[1]) < LONGEST_COMMAND_S * SAMPLE_RATE]:
            sentences = {each.path.stem: "".join(c for c in each.text if c not in "()[]{}<>|;") for each in own}
            print(f"{language}, recorded: {score(language, sentences, {}, trials)}", flush=True)


if __name__ == "__main__":
    main()
