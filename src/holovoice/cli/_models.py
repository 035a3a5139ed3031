"""`holovoice models`."""

import argparse

from holovoice.cli._shared import settings_from
from holovoice.models._cache import cache_root
from holovoice.models._files import cached_models, system_voice_name
from holovoice.models.piper._catalog import DEFAULT_VOICE
from holovoice.models.whisper._catalog import ENGLISH_WHISPER, MULTILINGUAL_WHISPER, WHISPER_NAMES
from holovoice.runtime.inference._model_files import any_model, remove_model
from holovoice.runtime.inference._setup import load_vocabulary

_NOTES = {
    ENGLISH_WHISPER: "  (default)",
    MULTILINGUAL_WHISPER: "  (default outside English)",
    DEFAULT_VOICE: "  (default)",
}


def show(args: argparse.Namespace) -> None:
    cached = {model.name: model for model in cached_models()}
    names = list(dict.fromkeys([*WHISPER_NAMES, DEFAULT_VOICE, *cached]))
    print(f"Cache: {cache_root()}")
    for name in names:
        state = "not downloaded"
        if model := cached.get(name):
            state = f"{'ready' if model.is_ready else 'to be built':11} {model.size / 1e6:5.0f} MB"
        note = _NOTES.get(name, "")
        print(f"  {name:{max(map(len, names))}}  {state}{note}")


def prepare(args: argparse.Namespace) -> None:
    settings = settings_from(args)
    model = settings.model_for(load_vocabulary(settings).language)
    for name in args.names or filter(None, [model, settings.second_opinion, settings.voice or DEFAULT_VOICE]):
        if system_voice_name(name) is None:
            print(f"{name} is ready in {any_model(name).prepare()}")


def remove(args: argparse.Namespace) -> None:
    for name in args.names:
        print(f"Removed {name}, which freed {remove_model(name) / 1e6:.0f} MB")
