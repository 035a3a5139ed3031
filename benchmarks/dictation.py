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
from _scoring import replayer
from _virtual_client import VirtualClient
from whisper.normalizers import BasicTextNormalizer, EnglishTextNormalizer

from holovoice.asr.whisper._model import WhisperModel
from holovoice.asr.whisper._recognizer import WhisperRecognizer
from holovoice.models._files import ModelFiles
from holovoice.models.whisper._catalog import default_whisper, whisper_files
from holovoice.runtime.drivers._transcribe import join, transcribe
from holovoice.runtime.messages._events import Transcript
from holovoice.runtime.messages._requests import Dictate

Result = tuple[str, float]  # the text, and the seconds that it took


def ours(model: ModelFiles, language: str, files: list[Path]) -> Iterator[Result]:
    recognizer = WhisperRecognizer(WhisperModel(model.prepare()))
    list(transcribe(recognizer, files[0], language))
    for file in files:
        began = time.perf_counter()
        yield join(transcribe(recognizer, file, language), language), time.perf_counter() - began


def streamed(script: list[Clip]) -> Iterator[Result]:
    """Through a session that also listens for the built-in commands. Its time includes theirs."""
    driver = replayer(None, language=script[0].language)
    for clip in script:
        began = time.perf_counter()
        visit = VirtualClient(driver)
        visit.apply(Dictate())
        events = visit.hear(clip.audio()) + visit.wait(2)
        yield " ".join(e.text for e in events if isinstance(e, Transcript) and e.final), time.perf_counter() - began


def python_peer(python: str, name: str, source: Path, language: str, files: list[Path]) -> list[Result]:
    output = subprocess.check_output([python, Path(__file__).with_name("_peer.py"), name, source, language, *files])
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
    plain = EnglishTextNormalizer() if script[0].language == "en" else BasicTextNormalizer()
    errors = jiwer.wer([plain(clip.text) for clip in script], list(map(plain, texts)))
    print(f"{name:<15} {errors:.2%} of words wrong, {1000 * sum(seconds) / len(script):.0f} ms a sentence", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path, help="a .jsonl file in a corpus folder")
    parser.add_argument("--peers", metavar="PYTHON", help="the Python of an environment with peers.txt installed")
    parser.add_argument("--whisper-cpp", type=Path, metavar="DIR", help="the folder that holds whisper-cli")
    parser.add_argument("--streamed", action="store_true", help="also dictate them through a session")
    parser.add_argument("--limit", type=int, help="score only the first recordings")
    args = parser.parse_args()
    script = clips(args.labels)[: args.limit]
    for language in sorted({clip.language for clip in script}):
        compare([clip for clip in script if clip.language == language], language, args)


def compare(script: list[Clip], language: str, args: argparse.Namespace) -> None:
    files = [clip.path for clip in script]
    model = whisper_files(default_whisper(language))
    print(f"{language}: {len(script)} sentences, {sum(len(clip.text.split()) for clip in script)} words")
    report("HoloVoice", script, ours(model, language, files))
    if args.streamed:
        report("streamed", script, streamed(script))
    if args.peers:
        report("faster-whisper", script, python_peer(args.peers, "faster-whisper", model.fetch(), language, files))
    if language == "en" and (args.peers or args.whisper_cpp):
        with TemporaryDirectory() as folder:
            convert(model.fetch(), pt := Path(folder, "model.pt"), ggml := Path(folder, "model.bin"))
            if args.peers:
                report("openai-whisper", script, python_peer(args.peers, "openai-whisper", pt, language, files))
            if args.whisper_cpp:
                report("whisper.cpp", script, whisper_cpp(args.whisper_cpp, ggml, files))


if __name__ == "__main__":
    main()
