import sys

import numpy as np
import psutil
import pytest
import soxr
from support import needs, piper, recognizer, recording

from holovoice._arrays import SAMPLE_RATE, from_pcm
from holovoice._errors import HoloVoiceError
from holovoice.commands.language import _phonemes
from holovoice.runtime.session.queues._jobs import JobQueue
from holovoice.runtime.session.queues._synthesis import ClauseSynthesis
from holovoice.sync.scheduler._job import JobOutput, iter_parts, run_job
from holovoice.tts._cache import SpeechCache
from holovoice.tts._engines import prepare_voice
from holovoice.tts._speak import speak_clause
from holovoice.tts._system import SystemVoice

system_voice = needs("espeak-ng") if sys.platform == "linux" else needs()


def heard(voice, text):
    audio = soxr.resample(from_pcm(b"".join(iter_parts(speak_clause(voice, text)))), voice.rate, SAMPLE_RATE)
    return run_job(recognizer().transcribe(recording(0.3, audio, 0.2), "en")).lower()


def test_chunks_join_into_what_the_whole_vocoder_makes(monkeypatch):
    latents, flow_over = [], piper()._flow_over
    monkeypatch.setattr(piper(), "_flow_over", lambda *span: latents.append(flow_over(*span)) or latents[-1])
    chunks = list(piper().speak("The second valve on the left is open now, and holding."))
    assert len(chunks) > len(latents) > 2
    whole = piper()._vocoder.run({piper()._vocoder.inputs[0]: np.concatenate(latents, axis=2)})[0].ravel()
    np.testing.assert_allclose(np.concatenate(chunks), whole, atol=1e-4)


def test_a_flow_made_in_parts_is_close_to_the_whole(monkeypatch):
    latents, flow_over = [], piper()._flow_over
    monkeypatch.setattr(piper(), "_flow_over", lambda *span: latents.append((span, flow_over(*span))) or latents[-1][1])
    list(piper().speak("The second valve on the left is open now, and holding."))
    joined, whole = np.concatenate([part for _, part in latents], axis=2), flow_over(latents[0][0][0], 0, 10_000)
    assert np.abs(joined - whole).mean(axis=1).max() < 0.05 * whole.std()


def test_a_clause_is_intelligible_and_begins_with_sound():
    first = from_pcm(next(iter_parts(speak_clause(piper(), "Open the second valve."))))
    assert np.abs(first[: piper().rate // 100]).max() > 0.009
    assert "open the second valve" in heard(piper(), "Open the second valve.")


def test_the_cache_forgets_what_was_used_longest_ago():
    cache = SpeechCache(max_bytes=4)
    cache.put("a", b"aa"), cache.put("b", b"bb"), cache.get("a"), cache.put("c", b"cc")
    assert [cache.get(key) for key in "abc"] == [b"aa", None, b"cc"]


@system_voice
def test_the_system_voice_speaks_more_than_its_first_sentence():
    voice = SystemVoice()
    assert "morning" in heard(voice, "Good morning to you.")
    assert "thank you" in heard(voice, "Thank you very much.")


@system_voice
def test_an_unknown_system_voice_is_named():
    with pytest.raises(HoloVoiceError, match="no system voice is named like 'Zorblax'"):
        heard(SystemVoice("Zorblax"), "Hello.")


def stand_in_for_pyttsx3(tmp_path, monkeypatch, run):
    (tmp_path / "pyttsx3.py").write_text(f"""
import threading
class Engine:
    def getProperty(self, name): return []
    def connect(self, name, callback): self.finish = callback
    def save_to_file(self, text, file): self.file = file
    def runAndWait(self): {run}
init = Engine
""")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))


def test_a_system_voice_that_hangs_is_ended(tmp_path, monkeypatch):
    stand_in_for_pyttsx3(tmp_path, monkeypatch, "threading.Event().wait()")
    before = psutil.Process().children()
    with pytest.raises(HoloVoiceError, match="did not finish"):
        heard(SystemVoice(timeout_s=0.3), "Hello.")
    assert psutil.Process().children() == before


def test_empty_audio_is_an_error_and_is_never_cached(tmp_path, monkeypatch):
    stand_in_for_pyttsx3(tmp_path, monkeypatch, "open(self.file, 'w').close(); self.finish()")
    with pytest.raises(HoloVoiceError, match="made no sound") as raised:
        heard(SystemVoice(), "Hello.")
    jobs, cache = JobQueue(), SpeechCache()
    ClauseSynthesis("Hello.", jobs, cache)
    jobs.deliver(JobOutput(jobs.take_orders()[0].job, error=raised.value))
    assert cache.get("Hello.") is None


def test_without_espeak_the_default_voice_gives_way_but_a_chosen_one_fails(monkeypatch):
    monkeypatch.setattr(_phonemes, "_library", _phonemes._library.__wrapped__)
    monkeypatch.setitem(sys.modules, "espeakng_loader", None)
    assert isinstance(prepare_voice(None, "en").open(), SystemVoice)
    with pytest.raises(HoloVoiceError, match="pip install espeakng-loader"):
        prepare_voice("en_US-john-medium", "en")
