"""Slow one stage of a real server by 50 ms at a time, and see which stage the reports name."""

import argparse
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from _server import HOLOVOICE, patched

from holovoice.reports._compare import compare
from holovoice.reports._reader import Trace, read_trace_file
from holovoice.reports._report import BlameAnalyser

STAGES = (
    *("network", "ring_write", "front_end", "queue", "log_mel", "encoder", "decoder", "scoring", "handoff"),
    *("decision", "synthesis", "vocoder", "stall", "tick", "send"),
)


def run(stage: str, turns: int, seed: int) -> Trace:
    flags = f"--turns {turns} --seed {seed} --warmup 1 --delay {50 * (stage == 'network')}".split()
    with TemporaryDirectory() as folder:
        command = [*HOLOVOICE, "trace", "run", "--say", "Undo that.", "--output", folder, *flags]
        subprocess.run(command, env=patched(stage), capture_output=True, check=True)
        return read_trace_file(Path(folder) / "trace.json")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stages", nargs="*", default=("none", "none", *STAGES), help="`none` slows nothing")
    parser.add_argument("--turns", type=int, default=8)
    args = parser.parse_args()
    usual = run("none", args.turns, 0)
    for seed, stage in enumerate(args.stages, 1):
        slowed = run(stage, args.turns, seed)
        blames = [BlameAnalyser(usual).blame(each).stage for each in slowed.timed]
        unexplained = max(abs(each.unexplained_ms) / each.total_ms for each in slowed.timed)
        print(
            f"{stage:<11} compare names {compare(usual, slowed, 10).stage}; "
            f"blamed in {sum(each.startswith(stage) for each in blames)} of {len(blames)} answers; "
            f"at most {unexplained:.2%} unexplained",
            flush=True,
        )


if __name__ == "__main__":
    main()
