"""Transcribe read sentences with HoloVoice and its peers: all warm, all greedy, and all from the same checkpoint."""

import argparse
import json
import re
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import jiwer
from _corpus import Clip, clips
from _peer_models import convert
from whisper.normalizers import EnglishTextNormalizer

from holovoice.asr._recognizer import Recognizer
from holovoice.asr._whisper import Whisper
from holovoice.models._store import ENGLISH_WHISPER, Model, whisper_model
from holovoice.runtime._transcribe import join, transcribe

Result = tuple[str, float]  # the text, and the seconds that it took


def ours(model: Model, files: list[Path]) -> Iterator[Result]:
    recognizer = Recognizer(Whisper(model.prepare()))
    list(transcribe(recognizer, files[0], "en"))
    for file in files:
        began = time.perf_counter()
        yield join(transcribe(recognizer, file, "en"), "en"), time.perf_counter() - began


def python_peer(python: str, name: str, source: Path, files: list[Path]) -> list[Result]:
    output = subprocess.check_output([python, Path(__file__).with_name("_peer.py"), name, source, *files])
    return list(map(json.loads, output.splitlines()))


def whisper_cpp(programs: Path, ggml: Path, files: list[Path]) -> Iterator[Result]:
    """By its own clock, less the loading of the model."""
    int8 = ggml.with_name("q8_0.bin")
    subprocess.run([programs / "whisper-quantize", ggml, int8, "q8_0"], capture_output=True, check=True)
    for file in files:
        command = [programs / "whisper-cli", "-m", int8, "-f", file, *["-t", "2", "-bs", "1", "-bo", "1", "-nf", "-nt"]]
        done = subprocess.run(command, capture_output=True, check=True, text=True)
        total, load = (float(re.search(rf"{part} time = *([\d.]+)", done.stderr)[1]) for part in ("total", "load"))
        yield done.stdout, (total - load) / 1000


def report(name: str, script: list[Clip], results: Iterator[Result] | list[Result]) -> None:
    texts, seconds = zip(*results, strict=True)
    plain = EnglishTextNormalizer()
    errors = jiwer.wer([plain(clip.text) for clip in script], list(map(plain, texts)))
    print(f"{name:<15} {errors:.2%} of words wrong, {1000 * sum(seconds) / len(script):.0f} ms a sentence", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path, help="a .jsonl file in a corpus folder")
    parser.add_argument("--peers", metavar="PYTHON", help="the Python of an environment with peers.txt installed")
    parser.add_argument("--whisper-cpp", type=Path, metavar="DIR", help="the folder that holds whisper-cli")
    parser.add_argument("--limit", type=int, help="score only the first recordings")
    args = parser.parse_args()
    script, model = clips(args.labels)[: args.limit], whisper_model(ENGLISH_WHISPER)
    files = [clip.path for clip in script]
    report("HoloVoice", script, ours(model, files))
    with TemporaryDirectory() as folder:
        convert(model.fetch(), pt := Path(folder, "model.pt"), ggml := Path(folder, "model.bin"))
        for name, source in {"faster-whisper": model.fetch(), "openai-whisper": pt}.items() if args.peers else ():
            report(name, script, python_peer(args.peers, name, source, files))
        if args.whisper_cpp:
            report("whisper.cpp", script, whisper_cpp(args.whisper_cpp, ggml, files))


if __name__ == "__main__":
    main()
