"""Run in the peers' environment: transcribe files with one peer, and print [text, seconds] for each."""

import json
import sys
import time
from tempfile import TemporaryDirectory

from faster_whisper import WhisperModel, decode_audio

THREADS = 2
GREEDY = {"temperature": 0, "without_timestamps": True}


def faster_whisper(source: str):
    from ctranslate2.converters import TransformersConverter

    with TemporaryDirectory() as folder:
        TransformersConverter(source, copy_files=["tokenizer.json"]).convert(folder, quantization="int8", force=True)
        model = WhisperModel(folder, compute_type="int8", cpu_threads=THREADS)
    return lambda audio: "".join(each.text for each in model.transcribe(audio, beam_size=1, **GREEDY)[0])


def openai_whisper(source: str):
    import torch
    import whisper

    torch.set_num_threads(THREADS)
    model = whisper.load_model(source, "cpu")
    return lambda audio: model.transcribe(audio, fp16=False, **GREEDY)["text"]


if __name__ == "__main__":
    peer, source, GREEDY["language"], *files = sys.argv[1:]
    transcribe = {"faster-whisper": faster_whisper, "openai-whisper": openai_whisper}[peer](source)
    transcribe(decode_audio(files[0]))
    for audio in map(decode_audio, files):
        began = time.perf_counter()
        print(json.dumps([transcribe(audio), time.perf_counter() - began]))
