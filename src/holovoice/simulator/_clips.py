"""What the headsets say: recordings, labelled or not, and synthesised speech."""

import os
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
import soxr

from holovoice._arrays import Floats, from_pcm
from holovoice._errors import HoloVoiceError
from holovoice._textfile import read_text
from holovoice.audio.io._files import AudioFile
from holovoice.commands._active_grammar import ActiveGrammar
from holovoice.commands._vocabulary import Vocabulary
from holovoice.commands.definition._samples import sentence_samples
from holovoice.runtime.drivers._demo import record
from holovoice.tts._synthesis import prepare_voice

MAX_LABELS_BYTES = 64 * 1024 * 1024
MAX_CLIP_S = 600
MAX_SAMPLES = 500_000_000  # of all the clips that one run plays
SENTENCES = 20  # taken from a vocabulary
AUDIO_SUFFIXES = (".wav", ".flac", ".ogg", ".mp3")

Meaning = tuple[str, dict[str, Any]]


class ClipLabel(msgspec.Struct):
    file: str
    intent: str | None = None
    slots: dict[str, Any] | None = None


@dataclass(frozen=True, eq=False)
class ClipSource:
    name: str  # a recording's path, or the text to speak
    is_recording: bool
    expected: list[Meaning] | None = None  # None where nobody knows


class ClipAudio(NamedTuple):
    samples: Floats  # by channels
    rate: int


def recordings(paths: Sequence[str]) -> Iterator[ClipSource]:
    for path in map(Path, paths):
        if path.suffix.lower() == ".jsonl":
            found = list(_labelled(path))
        elif path.is_dir():
            files = sorted(each for each in path.iterdir() if each.suffix.lower() in AUDIO_SUFFIXES)
            found = [ClipSource(str(each), True) for each in files]
        else:
            found = [ClipSource(str(path), True)]
        if not found:
            raise HoloVoiceError(f"{path} holds no recording")
        yield from found


def spoken(texts: Sequence[str], vocabulary: Vocabulary) -> Iterator[ClipSource]:
    active_grammar = ActiveGrammar.of(vocabulary)
    for text in texts:
        match = active_grammar.match(text)
        yield ClipSource(text, False, [(match.intent, match.slots)] if match else [])


def sentences_to_say(vocabulary: Vocabulary, rng: random.Random) -> list[str]:
    """From each intent in turn."""
    by_intent: dict[str, list[str]] = {}
    for block in vocabulary.definition.blocks:
        by_intent.setdefault(block.intent, []).extend(sentence_samples(block, rng.choice(block.sentences)))
    groups = [rng.sample(texts, len(texts)) for texts in by_intent.values()]
    rng.shuffle(groups)
    return [f"{text}." for text in islice(filter(None, chain(*zip_longest(*groups))), SENTENCES)]


def load(sources: Sequence[ClipSource], voice: str | None, language: str) -> dict[ClipSource, ClipAudio]:
    """All at the highest rate among them, and in mono unless they agree on their channels."""
    sounds: dict[ClipSource, ClipAudio] = {}
    if texts := [each for each in sources if not each.is_recording]:
        script = record([each.name for each in texts], prepare_voice(voice, language))
        sounds = {
            t: ClipAudio(from_pcm(pcm)[:, None], script.rate) for t, (_, pcm) in zip(texts, script.lines, strict=True)
        }
    room = MAX_SAMPLES
    for source in sources:
        if source.is_recording:
            sounds[source] = _read(source.name)
            if (room := room - sounds[source].samples.size) < 0:
                raise HoloVoiceError(f"the recordings pass the limit of {MAX_SAMPLES:,} samples; use fewer --turns")
    rate = max(each.rate for each in sounds.values())
    is_mixed = len({each.samples.shape[1] for each in sounds.values()}) > 1
    for source, (samples, own_rate) in sounds.items():
        samples = samples.mean(axis=1, keepdims=True) if is_mixed else samples
        sounds[source] = ClipAudio(samples if own_rate == rate else soxr.resample(samples, own_rate, rate), rate)
    return sounds


def _read(path: str) -> ClipAudio:
    with AudioFile(path) as audio:
        seconds = list(islice(audio.blocks(), MAX_CLIP_S + 1))
    if not 0 < len(seconds) <= MAX_CLIP_S:
        raise HoloVoiceError(f"{path}: " + (f"longer than the limit of {MAX_CLIP_S} s" if seconds else "it is empty"))
    return ClipAudio(np.nan_to_num(np.concatenate(seconds)), audio.rate)


def _labelled(path: Path) -> Iterator[ClipSource]:
    for number, line in enumerate(read_text(path, MAX_LABELS_BYTES).split("\n"), 1):
        if not line.strip():
            continue
        try:
            label = msgspec.json.decode(line, type=ClipLabel)
        except (ValueError, RecursionError) as error:
            raise HoloVoiceError(f'{path}:{number}: not a label such as {{"file": "a.wav"}}: {error}') from None
        if not os.path.isfile(file := path.parent / label.file.replace("\\", "/")):  # noqa: PTH113 - it never raises
            raise HoloVoiceError(f"{path}:{number}: there is no file {file}")
        yield ClipSource(str(file), True, [(label.intent, label.slots or {})] if label.intent else [])
