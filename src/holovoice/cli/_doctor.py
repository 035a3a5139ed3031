"""`holovoice doctor`. It downloads nothing and changes nothing."""

import argparse
import os
import platform
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import distributions
from pathlib import Path

from holovoice._errors import HoloVoiceError
from holovoice.asr._recognizer import Recognizer, check_language
from holovoice.asr._whisper import Whisper
from holovoice.audio._devices import Kind, find_device
from holovoice.cli._shared import settings_from
from holovoice.models._babble import babble
from holovoice.models._cache import cache_root, is_intact
from holovoice.models._runtime import describe_runtime
from holovoice.models._store import DEFAULT_VOICE, Model, system_voice_name, voice_model, whisper_model
from holovoice.runtime._jobs import load_vocabulary
from holovoice.runtime._placement import Placement, remembered
from holovoice.runtime._settings import Settings
from holovoice.sync._scheduler import finish, parts
from holovoice.tts._phonemes import phonemes
from holovoice.tts._piper import PiperVoice
from holovoice.tts._speech import Voice, speak_clause
from holovoice.tts._system import SystemVoice


class _Pending(HoloVoiceError):
    """Missing now, but the first run will mend it."""


def doctor(args: argparse.Namespace) -> int:
    settings = settings_from(args)
    system_name = system_voice_name(settings.voice)
    is_system = system_name is not None
    # Each check's name, whether `serve` needs it, and the check.
    checks: list[tuple[str, bool, Callable[[], str]]] = [
        ("machine", True, lambda: f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}"),
        ("inference", True, _runtime),
        ("cache", False, _cache),
        ("vocabulary", True, lambda: f"{len(load_vocabulary(settings).intents)} intents"),
        ("devices", True, lambda: _devices(settings)),
        ("recognition", True, lambda: _recognition(settings)),
        ("second model", True, lambda: _second_opinion(settings.second_opinion)),
        (
            "Piper voice",
            bool(settings.voice) and not is_system,
            lambda: _piper(DEFAULT_VOICE if is_system else settings.voice or DEFAULT_VOICE),
        ),
        ("system voice", is_system, lambda: _speak(SystemVoice(system_name or ""))),
        ("microphone", False, lambda: _device(settings.device, "input")),
        ("speakers", False, lambda: _device(settings.output_device, "output")),
    ]
    status = 0
    for name, is_needed, check in checks:
        try:
            verdict, finding = "ok", check()
        except HoloVoiceError as error:
            is_fatal = is_needed and not isinstance(error, _Pending)
            verdict, finding, status = "FAIL" if is_fatal else "note", str(error), status | is_fatal
        print(f"{verdict:5}{name:14}{finding}")
    return status


def _runtime() -> str:
    names = {(each.name or "").lower().replace("_", "-") for each in distributions()}
    if len(builds := sorted(names & {"onnxruntime", "onnxruntime-directml", "onnxruntime-gpu"})) > 1:
        raise HoloVoiceError(f"{' and '.join(builds)} overwrite each other; uninstall them, then install one")
    return describe_runtime()


def _cache() -> str:
    root = cache_root()
    nearest = next(folder for folder in (root, *root.parents) if folder.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise HoloVoiceError(f"{root} is not writable; set HOLOVOICE_CACHE to a folder that is")
    return f"{root}, with {shutil.disk_usage(nearest).free / 1e9:.1f} GB free"


def _require(model: Model, name: str) -> None:
    if not is_intact(model.folder):
        raise _Pending(f"{name} is not ready; the first run prepares it, as does `holovoice models prepare {name}`")


def _model(settings: Settings) -> str:
    return settings.model_for(load_vocabulary(settings).language)


def _remembered(settings: Settings) -> Placement | None:
    """With the Piper voice, or else without: the system's may have stood in for it."""
    voices: list[Path | None] = [None]
    with suppress(HoloVoiceError):  # the voice has a check of its own
        voices.insert(0, voice_model(settings.voice or DEFAULT_VOICE).folder)
    found = (
        remembered(settings.provider, whisper_model(_model(settings)), voice, settings.threads) for voice in voices
    )
    return next(filter(None, found), None)


def _second_opinion(name: str | None) -> str:
    if name:
        _require(whisper_model(name), name)
    return name or "none; see --second-opinion"


def _devices(settings: Settings) -> str:
    if (placement := _remembered(settings)) is None:
        raise _Pending("no device has passed its trial yet, so the CPU is used; each run tries them")
    return ", ".join(f"{part} on {device.provider}" for part, device in placement._asdict().items())


def _recognition(settings: Settings) -> str:
    name = _model(settings)
    _require(model := whisper_model(name), name)
    placement = _remembered(settings) or Placement()
    recognizer = Recognizer(Whisper(model.folder, settings.threads, placement.encoder, placement.decoder))
    check_language(recognizer.whisper.spec, load_vocabulary(settings).language)
    began = time.perf_counter()
    finish(recognizer.whisper.encode(babble()))
    elapsed_ms = (time.perf_counter() - began) * 1000
    return f"{name} on {recognizer.whisper.provider} encodes a word in {elapsed_ms:.0f} ms"


def _piper(name: str) -> str:
    phonemes("", "en")
    _require(model := voice_model(name), name)
    return f"{name} {_speak(PiperVoice(model.folder))}"


def _speak(voice: Voice) -> str:
    began = time.perf_counter()
    next(parts(speak_clause(voice, "The doctor is in.")))
    return f"begins a new sentence in {(time.perf_counter() - began) * 1000:.0f} ms"


def _device(name: str | None, kind: Kind) -> str:
    device = find_device(name, kind)
    return f"{device.name!r}, {device.rate} Hz"
