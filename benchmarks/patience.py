"""Plot what `--patience` trades: the wait before a command, against wrong commands."""

import argparse
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
from _corpus import clips
from _scoring import Score, replayer
from matplotlib import rc_context
from matplotlib.figure import Figure

from holovoice.runtime.messages._endpointing import EndpointingOptions

PATIENCES = (0.5, 0.625, 0.75, 0.875, 1, 1.25, 1.5, 2)
SETS = {"keywords": ("keywords", "unknown"), "orders": ("orders",)}  # by vocabulary


def remembering(start: Callable) -> Callable:
    """Every patience asks about much the same audio."""
    results = {}

    def recall(request):
        if (key := request.audio.tobytes()) not in results:
            results[key] = yield from start(request)
        return results[key]

    return recall


def sweep(commands: Path, labels: list[Path]) -> list[Score]:
    driver = replayer(commands)
    start = driver._job_runner.start
    scores = [Score() for _ in PATIENCES]
    for clip in (clip for each in labels for clip in clips(each)):
        driver._job_runner.start = remembering(start)
        for patience, score in zip(PATIENCES, scores, strict=True):
            driver.session_config = replace(driver.session_config, endpointing=EndpointingOptions(patience))
            score.add(driver, clip, clip.audio())
    return scores


def draw(sweeps: dict[str, list[Score]], path: Path) -> None:
    figure = Figure((8, 3), layout="constrained")
    for plot, (name, scores) in zip(figure.subplots(1, len(sweeps), sharey=True), sweeps.items(), strict=True):
        points = [(np.median(each.waits_ms), 100 * each.wrong / each.recordings) for each in scores]
        plot.plot(*zip(*points, strict=True), "o-", color="#2563eb", clip_on=False)
        for patience, point in zip(PATIENCES, points, strict=True):
            if patience in (0.5, 0.75, 1, 1.5, 2):
                label = "1 (default)" if patience == 1 else f"{patience:g}"
                plot.annotate(label, point, (3, 6), textcoords="offset points")
        plot.set(title=" and ".join(SETS[name]).capitalize(), xlabel="Median wait after the end of speech, ms")
        plot.margins(0.1, 0.15)
        plot.spines[["top", "right"]].set_visible(False)
    figure.axes[0].set(ylabel="Wrong commands in 100 recordings", ylim=(0, None))
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "patience"}):
        figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("vocabularies", type=Path, help="the folder with keywords.yaml and orders.yaml")
    parser.add_argument("--plot", type=Path, default=Path("patience.svg"))
    args = parser.parse_args()
    commands = [args.vocabularies / f"{name}.yaml" for name in SETS]
    labels = [[args.corpus / f"{each}.jsonl" for each in names] for names in SETS.values()]
    with ProcessPoolExecutor() as pool:
        sweeps = dict(zip(SETS, pool.map(sweep, commands, labels), strict=True))
    for name, scores in sweeps.items():
        for patience, score in zip(PATIENCES, scores, strict=True):
            print(f"{name}, patience {patience:g}: {score}")
    draw(sweeps, args.plot)


if __name__ == "__main__":
    main()
