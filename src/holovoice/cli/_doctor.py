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
from holovoice.asr.whisper._model import WhisperModel
from holovoice.asr.whisper._recognizer import WhisperRecognizer, check_language
from holovoice.audio.io._devices import DeviceKind, find_device
from holovoice.cli._shared import settings_from
from holovoice.models._cache import cache_root, is_intact
from holovoice.models._files import ModelFiles, system_voice_name
from holovoice.models._onnx_runtime import describe_runtime
from holovoice.models._synthetic_vowels import synthetic_vowels
from holovoice.models.piper._catalog import DEFAULT_VOICE, piper_files
from holovoice.models.whisper._catalog import whisper_files
from holovoice.runtime._settings import Settings
from holovoice.runtime.inference._placement import DevicePlacement, remembered
from holovoice.runtime.inference._setup import load_vocabulary
from holovoice.sync.scheduler._job import iter_parts, run_job
from holovoice.tts._phonemes import phonemes
from holovoice.tts._piper import PiperVoice
from holovoice.tts._synthesis import Voice, speak_clause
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


def _require(model: ModelFiles, name: str) -> None:
    if not is_intact(model.folder):
        raise _Pending(f"{name} is not ready; the first run prepares it, as does `holovoice models prepare {name}`")


def _model(settings: Settings) -> str:
    return settings.model_for(load_vocabulary(settings).language)


def _remembered(settings: Settings) -> DevicePlacement | None:
    """With the Piper voice, or else without: the system's may have stood in for it."""
    voices: list[Path | None] = [None]
    with suppress(HoloVoiceError):  # the voice has a check of its own
        voices.insert(0, piper_files(settings.voice or DEFAULT_VOICE).folder)
    found = (
        remembered(settings.provider, whisper_files(_model(settings)), voice, settings.threads) for voice in voices
    )
    return next(filter(None, found), None)


def _second_opinion(name: str | None) -> str:
    if name:
        _require(whisper_files(name), name)
    return name or "none; see --second-opinion"


def _devices(settings: Settings) -> str:
    if (placement := _remembered(settings)) is None:
        raise _Pending("no device has passed its trial yet, so the CPU is used; each run tries them")
    return ", ".join(f"{part} on {device.provider}" for part, device in placement._asdict().items())


def _recognition(settings: Settings) -> str:
    name = _model(settings)
    _require(model := whisper_files(name), name)
    placement = _remembered(settings) or DevicePlacement()
    recognizer = WhisperRecognizer(WhisperModel(model.folder, settings.threads, placement.encoder, placement.decoder))
    check_language(recognizer.whisper.spec, load_vocabulary(settings).language)
    began = time.perf_counter()
    run_job(recognizer.whisper.encode(synthetic_vowels()))
    elapsed_ms = (time.perf_counter() - began) * 1000
    return f"{name} on {recognizer.whisper.provider} encodes a word in {elapsed_ms:.0f} ms"


def _piper(name: str) -> str:
    phonemes("", "en")
    _require(model := piper_files(name), name)
    return f"{name} {_speak(PiperVoice(model.folder))}"


def _speak(voice: Voice) -> str:
    began = time.perf_counter()
    next(iter_parts(speak_clause(voice, "The doctor is in.")))
    return f"begins a new sentence in {(time.perf_counter() - began) * 1000:.0f} ms"


def _device(name: str | None, kind: DeviceKind) -> str:
    device = find_device(name, kind)
    return f"{device.name!r}, {device.rate} Hz"
