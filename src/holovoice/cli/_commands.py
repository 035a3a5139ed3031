"""`holovoice commands`."""

import argparse
import logging
from collections.abc import Callable
from functools import partial

from holovoice._errors import HoloVoiceError
from holovoice.commands._lint import lint
from holovoice.runtime._settings import load_settings
from holovoice.runtime.inference._setup import load_vocabulary
from holovoice.tts._phonemes import phonemes

_SHOWN = 30

log = logging.getLogger(__name__)


def check(args: argparse.Namespace) -> None:
    vocabulary = load_vocabulary(load_settings(args.config, commands=args.file, language=args.language))
    sentences = sum(len(block.sentences) for block in vocabulary.definition.blocks)
    counts = f"{_count(len(vocabulary.intents), 'intent')}, {_count(sentences, 'sentence template')}"
    print(f"{vocabulary.source.path}: {counts}, language {vocabulary.language}")
    shown = list(vocabulary.examples.items())[:_SHOWN]
    width = max(len(intent) for intent, _ in shown)
    for intent, example in shown:
        print(f"  {intent:{width}}  {example}")
    if len(vocabulary.intents) > _SHOWN:
        print(f"  and {len(vocabulary.intents) - _SHOWN} more")
    for warning in lint(vocabulary, _pronouncer(vocabulary.language)):
        print(f"warning: {warning}")


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _pronouncer(language: str) -> Callable[[str], str] | None:
    pronounce = partial(phonemes, voice="en-us" if language == "en" else language)
    try:
        pronounce("")
    except HoloVoiceError as error:
        log.warning("Only common homophones are looked for: %s", error)
        return None
    return pronounce
