"""Each input that can grow: at its usual size, at ten times that, and past its limit. Linux only.

Every case runs in a process of its own, under a cap on memory and time.
"""

import argparse
import json
import resource
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from multiprocessing import Pool
from pathlib import Path

from holovoice._errors import HoloVoiceError
from holovoice.commands._active_grammar import ActiveGrammar
from holovoice.commands._vocabulary import MAX_FILE_BYTES, Vocabulary, VocabularySource
from holovoice.commands.grammar._scene_names import SceneNameLists
from holovoice.holo_bridge._protocol import AudioFormat, ProtocolError, decode_audio, decode_json
from holovoice.runtime.messages._requests import ChangeScene, SceneObject
from holovoice.runtime.session.scene._scene import Scene

MEMORY_CAP = 2 * 1024**3
TIME_CAP_S = 20


def word(number: int) -> str:
    return "".join("bdgklmnrst"[int(digit)] + "aeiou"[place % 5] for place, digit in enumerate(f"{number:06}"))


def compiling(text: str) -> Callable[[], object]:
    if len(text) <= MAX_FILE_BYTES:
        return lambda: ActiveGrammar.of(Vocabulary(VocabularySource(Path("case"), text)))
    (file := tempfile.NamedTemporaryFile("w")).write(text)  # noqa: SIM115
    file.flush()
    return lambda: ActiveGrammar.of(Vocabulary.load(Path(file.name)))


def srgs(count: int) -> str:
    items = "".join(f"<item>{word(i)}</item>" for i in range(count))
    return f"<grammar><rule id='a'><one-of>{items}</one-of></rule></grammar>"


def yaml(sentences: list[str], **rest: object) -> str:
    return json.dumps({"intents": {"I": {"data": [{"sentences": sentences}]}}, **rest})


def scene(count: int) -> Callable[[], object]:
    change = ChangeScene(objects=tuple(SceneObject(i, word(i)) for i in range(count)))

    def fill() -> object:
        (made := Scene()).update(change, 0)
        return SceneNameLists(made.names, "en")

    return fill


def doubling(depth: int) -> str:
    return yaml([f"<r{depth}>"], expansion_rules={"r0": "go"} | {f"r{i + 1}": f"<r{i}> <r{i}>" for i in range(depth)})


def free_text(words: int) -> Callable[[], object]:
    active_grammar = compiling(
        yaml(["note {a} then {b} then {c}"], lists={each: {"wildcard": True} for each in "abc"})
    )()
    text = decode_json(json.dumps({"type": "text", "text": "note" + " then" * words})).text
    return partial(active_grammar.match, text)


# Its usual size, a size past its limit, and what makes the work.
CASES: dict[str, tuple[int, int, Callable[[int], Callable[[], object]]]] = {
    "keywords": (500, 400_000, lambda n: compiling("\n".join(map(word, range(n))))),
    "sentences": (200, 300_000, lambda n: compiling(yaml([f"[please] (open|shut) {word(i)}" for i in range(n)]))),
    "list values": (
        1000,
        400_000,
        lambda n: compiling(yaml(["{v}"], lists={"v": {"values": [*map(word, range(n))]}})),
    ),
    "SRGS items": (300, 200_000, lambda n: compiling(srgs(n))),
    "permutations": (5, 5000, lambda n: compiling(yaml([f"({word(i)};b;c;d;e;f;g;h)" for i in range(n)]))),
    "ranges": (10, 1000, lambda n: compiling(yaml([f"go {{{i}..{i + 360}:n}}" for i in range(n)]))),
    "a range's stride": (0, 997, lambda n: compiling(yaml([f"go {{1..999999999,{n}:n}}"]))),
    "nested brackets": (2, 9000, lambda n: compiling(yaml(["(" * n + "a|b" + ")" * n]))),
    "nested YAML": (0, 100_000, lambda n: compiling("intents: " + "[" * n)),
    "rules that double": (1, 60, lambda n: compiling(doubling(n))),
    "scene objects": (500, 100_000, scene),
    "words of free text": (70, 10_000, free_text),
    "audio samples": (
        16_000,
        2_000_000,
        lambda n: partial(decode_audio, bytes(16 + 2 * n), AudioFormat(16_000, 1, "s16le")),
    ),
}


def measure(name: str, size: int) -> str:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (TIME_CAP_S, TIME_CAP_S))
    compiling("warm up")()
    began = time.perf_counter()
    try:
        work = CASES[name][2](size)
        began = time.perf_counter()
        work()
    except (HoloVoiceError, ProtocolError) as refusal:
        return f"refused in {1000 * (time.perf_counter() - began):.0f} ms ({str(refusal)[:70]})"
    elapsed_ms = 1000 * (time.perf_counter() - began)
    tracemalloc.start()
    work()
    return f"{elapsed_ms:.1f} ms, {tracemalloc.get_traced_memory()[1] / 1e6:.2f} MB"


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    for name, (usual, past, _) in CASES.items():
        for size in filter(None, (usual, 10 * usual, past)):
            with Pool(1) as pool:
                try:
                    result = pool.apply_async(measure, (name, size)).get(TIME_CAP_S)
                except Exception as error:
                    result = f"FAILED: {type(error).__name__}"
            print(f"{name}, {size:,}: {result}", flush=True)


if __name__ == "__main__":
    main()
