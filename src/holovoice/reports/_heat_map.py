"""Jitter by stage and time: in each cell, how far the stage's worst time there was above its median."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import median

import numpy as np

from holovoice.reports._reader import Trace
from holovoice.reports._report import spent_by_stage
from holovoice.reports._svg import rect, round_step, svg, text
from holovoice.trace._stages import sorted_stages

CELL_US = 100_000
LEVELS_MS = (1, 2, 5, 10, 20, 50)
MOST_CELLS = 3 * 36_000  # three hours; of a longer trace, the end is drawn
_TITLED = 2000  # the hottest cells say their value when pointed at
_ROW, _WIDTH = 14, 935

Cells = dict[str, dict[int, float]]


def heat_map(trace: Trace) -> str:
    if not (cells := _cells(trace)):
        return "<p>Nothing was measured.</p>"
    last = max(max(row) for row in cells.values())
    first = max(min(min(row) for row in cells.values()), last - MOST_CELLS)
    width = min(12, max(2, _WIDTH / (last - first + 1)))
    tops = {stage: i * _ROW for i, stage in enumerate(sorted_stages(set(cells)))}
    bottom = len(tops) * _ROW

    def parts() -> Iterator[str]:
        hot = []
        for stage, y in tops.items():
            shown = sorted((cell - first, ms) for cell, ms in cells[stage].items() if cell >= first)
            yield from _row(shown, y, width)
            hot += [(ms, cell, stage) for cell, ms in shown if ms >= LEVELS_MS[1]]
        for ms, cell, stage in sorted(hot, reverse=True)[:_TITLED]:
            title = f"{stage}: {ms:.1f} ms above its median, at {_clock(first + cell)}"
            yield rect(cell * width, tops[stage], width, _ROW - 1, "target", title)
        step = 10 * int(round_step(10 / width))
        for cell in range(first + -first % step, last + 1, step):
            yield rect((cell - first) * width, bottom, 1, 4, "ink")
            yield text((cell - first) * width + 3, bottom + 13, _clock(cell)[:-2], "faint")

    names = svg(110, bottom, (text(0, y + 10, stage) for stage, y in tops.items()), "Stages", stretches=False)
    drawing = svg((last - first + 1) * width + 30, bottom + 18, parts(), "Jitter against time", stretches=False)
    return f'<div class="heat">{names}<div>{drawing}</div></div>'


def _cells(trace: Trace) -> Cells:
    cells: Cells = defaultdict(dict)
    for stage, series in trace.stages.items():
        if series.values:
            times, excess = np.array(series.times_us), np.array(series.values) - np.median(series.values)
            numbers, places = np.unique((times - trace.opened_us) // CELL_US, return_inverse=True)
            worst = np.zeros(len(numbers))
            np.maximum.at(worst, places, excess)
            cells[stage] = dict(zip(numbers.tolist(), worst.tolist(), strict=True))
    usual = {stage: median(times) for stage, times in spent_by_stage(trace.timed).items() if stage not in cells}
    for utterance in trace.timed:
        for segment in (*utterance.path, *utterance.beside):
            if segment.stage in usual and not segment.discarded:
                row = cells[segment.stage]
                cell = (utterance.speech_end_us + int(segment.end_ms * 1000) - trace.opened_us) // CELL_US
                row[cell] = max(row.get(cell, 0), utterance.spent_ms.get(segment.stage, 0) - usual[segment.stage])
    return cells


def _row(cells: list[tuple[int, float]], y: int, width: float) -> Iterator[str]:
    """One path for each colour, in which neighbours are joined: an hour has 36,000 cells a row."""
    runs: dict[int, list[list[int]]] = defaultdict(list)
    for cell, ms in cells:
        level = runs[sum(ms >= each for each in LEVELS_MS)]
        if level and level[-1][1] == cell:
            level[-1][1] += 1
        else:
            level.append([cell, cell + 1])
    for number, level in runs.items():
        path = "".join(f"M{start} {y}H{end}v{_ROW - 1}H{start}z" for start, end in level)
        yield f'<path class="heat{number}" transform="scale({width:.5f} 1)" d="{path}"/>'


def _clock(cell: int) -> str:
    minutes, tenths = divmod(abs(cell), 600)
    return f"{'-' * (cell < 0)}{minutes}:{tenths / 10:04.1f}"
