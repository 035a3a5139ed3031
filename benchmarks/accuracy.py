"""Score a vocabulary on labelled recordings, and show how far the confidence can be trusted.

Each line of a labels file is {"file": ..., "intent": ..., "slots": {...}}, with the file relative to it.
A recording with no intent must fire nothing.
"""

import argparse
import json
from itertools import pairwise
from pathlib import Path

from holovoice import Assistant

BANDS = (0, 0.5, 0.7, 0.9, 1.01)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", type=Path, help="the vocabulary")
    parser.add_argument("labels", type=Path, nargs="+", help=".jsonl files in a corpus folder")
    parser.add_argument("--model")
    args = parser.parse_args()
    assistant = Assistant(args.commands, model=args.model)
    fired: list[tuple[float, bool]] = []
    for labels in args.labels:
        rows = [json.loads(line) for line in labels.read_text(encoding="utf-8").splitlines()]
        right = wrong = 0
        for row in rows:
            expected = [(row["intent"], row["slots"])] if row.get("intent") else []
            commands = assistant.replay(labels.parent / row["file"])
            found = [(command.intent, command.slots) for command in commands]
            right += found == expected
            wrong += sum(each not in expected for each in found)
            fired += [(command.confidence, each in expected) for command, each in zip(commands, found, strict=True)]
        print(f"{labels.stem}: {len(rows)} recordings, {right / len(rows):.1%} right, {wrong} wrong commands")
    for low, high in pairwise(BANDS):
        if band := [is_right for confidence, is_right in fired if low <= confidence < high]:
            print(f"confidence {low:g} to {min(high, 1):g}: {sum(band)} of {len(band)} commands right")


if __name__ == "__main__":
    main()
