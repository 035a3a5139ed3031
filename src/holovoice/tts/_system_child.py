"""Speak one text to a file with pyttsx3. Some of its drivers work only once in a process, so each text gets one."""

import json
import sys
import threading
from typing import Any


def _choose(voices: list[Any], name: str, language: str) -> Any:
    if name:
        matches = [voice for voice in voices if name.lower() in f"{voice.name} {voice.id}".lower()]
        if not matches:
            sys.exit(f"no system voice is named like {name!r}; there are: {', '.join(v.name for v in voices)}")
        return min(matches, key=lambda voice: len(voice.name))
    codes = {str(code).lower().replace("_", "-"): voice for voice in voices for code in voice.languages}
    regional = (voice for code, voice in codes.items() if code.startswith(f"{language}-"))
    return None if language == "en" else codes.get(language) or next(regional, None)


def main() -> None:
    import pyttsx3

    request = json.load(sys.stdin)
    engine = pyttsx3.init()
    if voice := _choose(engine.getProperty("voices"), request["voice"], request["language"]):
        # The espeak driver lists its ids in lower case, and then does not know them.
        engine.setProperty("voice", voice.id if sys.platform in ("win32", "darwin") else voice.name)
    finished = threading.Event()
    engine.connect("finished-utterance", lambda **_: finished.set())
    engine.save_to_file(request["text"].replace("<", " ").replace("[[", "[ ["), request["file"])  # no markup
    engine.runAndWait()
    finished.wait(1)  # espeak returns before it has written the file


if __name__ == "__main__":
    main()
