"""Record a session in a folder of its own. A thread does the writing, so that a slow disk delays no answer."""

import logging
import queue
import tempfile
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import msgspec
import soundfile

from holovoice._arrays import SAMPLE_RATE, Floats
from holovoice._errors import HoloVoiceError
from holovoice.runtime._settings import Settings
from holovoice.runtime.messages._events import Event, Level, ReplyAudio
from holovoice.runtime.recording import _format as journal
from holovoice.runtime.recording._format import Entry, Heard, Passed, Played, RecordingHeader, SessionRecorder
from holovoice.runtime.session._config import SessionConfig

MAX_BYTES = 4_000_000_000  # a WAV file holds little more
MAX_UNWRITTEN = 4096  # entries

log = logging.getLogger(__name__)


def check_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise HoloVoiceError(f"cannot record in {folder}: {error.strerror}") from error


class RecordingWriter(SessionRecorder):
    def __init__(self, settings: Settings, session: str, shared: SessionConfig, rate: int, channels: int) -> None:
        self._folder = Path(settings.record or ".").expanduser() / f"{time.strftime('%Y%m%d-%H%M%S')}-{session}"
        self._source = shared.vocabulary.source
        chosen = {name: getattr(settings, name) for name in journal.SETTINGS}
        self._opening = RecordingHeader(
            journal.FORMAT, rate, channels, self._source.path.name, chosen, shared.audio_setup
        )
        self._unwritten: queue.SimpleQueue[tuple[Entry, Floats | None] | None] = queue.SimpleQueue()
        self._is_open = True
        threading.Thread(target=self._run, name="holovoice-tape").start()  # no daemon, so that it ends its files

    def note(self, entry: Entry, samples: Floats | None = None) -> None:
        if self._is_open and self._unwritten.qsize() >= MAX_UNWRITTEN:
            self._stop("the disk does not keep up")
        elif self._is_open:
            self._unwritten.put((entry, samples))

    def note_sent(self, event: Event) -> None:
        if not isinstance(event, ReplyAudio | Level):
            self.note(Passed("server", event))

    def close(self) -> None:
        self._is_open = False
        self._unwritten.put(None)

    def _stop(self, cause: object) -> None:
        log.warning("The recording in %s stops here: %s", self._folder, cause)
        self.close()

    def _run(self) -> None:
        try:
            (self._folder / journal.VOCABULARY).mkdir(parents=True)
            self._folder.chmod(0o700)
            (self._folder / journal.VOCABULARY / self._opening.vocabulary).write_text(self._source.text, "utf-8")
            log.info("Recording in %s", self._folder)
            with ExitStack() as stack:
                self._write(stack)
        except (OSError, ValueError, soundfile.SoundFileError) as error:
            self._stop(error)

    def _next(self) -> tuple[Entry, Floats | None] | None:
        """A tape that nobody closed must not keep the process from ending."""
        while threading.main_thread().is_alive() or not self._unwritten.empty():
            with suppress(queue.Empty):
                return self._unwritten.get(timeout=1)
        return None

    def _write(self, stack: ExitStack) -> None:
        def wav(name: str, rate: int, channels: int) -> soundfile.SoundFile:
            return stack.enter_context(soundfile.SoundFile(self._folder / name, "w", rate, channels, "FLOAT"))

        files = {
            Heard: wav(journal.MICROPHONE, self._opening.rate, self._opening.channels),
            Played: wav(journal.REPLIES, SAMPLE_RATE, 1),
        }
        messages = stack.enter_context((self._folder / journal.MESSAGES).open("wb", buffering=0))
        size = messages.write(msgspec.json.encode(self._opening) + b"\n")
        while item := self._next():
            entry, samples = item
            if samples is not None and type(entry) in files:
                files[type(entry)].write(samples)
                size += samples.nbytes
            if (size := size + messages.write(msgspec.json.encode(entry) + b"\n")) > MAX_BYTES:
                self._stop(f"it has reached the limit of {MAX_BYTES:,} bytes")
                return
