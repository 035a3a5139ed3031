"""The page's heat map of jitter: for each stage and each 100 ms, how far its worst time was above its median."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import median

import numpy as np

from holovoice.reports._reader import TimeSeries, Trace
from holovoice.reports._report import spent_by_stage
from holovoice.reports._svg import rect, round_step, svg, text
from holovoice.trace._stages import sorted_stages

CELL_US = 100_000
HEAT_THRESHOLDS_MS = (1, 2, 5, 10, 20, 50)  # at which each colour begins
MAX_CELLS = 3 * 36_000  # three hours; of a longer trace, the end is drawn

_MAX_TOOLTIPS = 2000  # only the hottest cells say their value when pointed at
_ROW_HEIGHT = 14
_MAP_WIDTH = 935
_LABELS_WIDTH = 110

Row = dict[int, float]  # milliseconds above the median, by the cell's number from the opening of the trace


def heat_map(trace: Trace) -> str:
    rows = _rows(trace)
    if not rows:
        return "<p>Nothing was measured.</p>"
    last = max(max(row) for row in rows.values())
    first = max(min(min(row) for row in rows.values()), last - MAX_CELLS)
    cell_count = last - first + 1
    cell_width = min(12, max(2, _MAP_WIDTH / cell_count))
    tops = {stage: index * _ROW_HEIGHT for index, stage in enumerate(sorted_stages(set(rows)))}
    bottom = len(tops) * _ROW_HEIGHT

    shapes: list[str] = []
    hot_cells = []
    for stage, top in tops.items():
        columns = sorted((cell - first, ms) for cell, ms in rows[stage].items() if cell >= first)
        shapes += _row_paths(columns, top, cell_width)
        hot_cells += [(ms, column, stage) for column, ms in columns if ms >= HEAT_THRESHOLDS_MS[1]]
    for ms, column, stage in sorted(hot_cells, reverse=True)[:_MAX_TOOLTIPS]:
        title = f"{stage}: {ms:.1f} ms above its median, at {_time_label(first + column)}"
        shapes.append(rect(column * cell_width, tops[stage], cell_width, _ROW_HEIGHT - 1, "target", title))
    shapes += _time_axis(first, last, bottom, cell_width)

    names = [text(0, top + 10, stage) for stage, top in tops.items()]
    labels = svg(_LABELS_WIDTH, bottom, names, "Stages", stretches=False)
    drawing = svg(cell_count * cell_width + 30, bottom + 18, shapes, "Jitter against time", stretches=False)
    return f'<div class="heat">{labels}<div>{drawing}</div></div>'


def _rows(trace: Trace) -> dict[str, Row]:
    """A stage's row comes from its time series where it has one, and otherwise from the commands that met it."""
    rows = {stage: _series_row(series, trace.opened_us) for stage, series in trace.stages.items() if series.values}
    usual_ms = {stage: median(times) for stage, times in spent_by_stage(trace.timed).items() if stage not in rows}
    for utterance in trace.timed:
        for span in (*utterance.path, *utterance.beside):
            if span.stage in usual_ms and not span.discarded:
                row = rows.setdefault(span.stage, {})
                cell = (utterance.speech_end_us + int(span.end_ms * 1000) - trace.opened_us) // CELL_US
                row[cell] = max(row.get(cell, 0), utterance.spent_ms.get(span.stage, 0) - usual_ms[span.stage])
    return rows


def _series_row(series: TimeSeries, opened_us: int) -> Row:
    excess_ms = np.array(series.values) - np.median(series.values)
    cells, cell_of_value = np.unique((np.array(series.times_us) - opened_us) // CELL_US, return_inverse=True)
    worst_ms = np.zeros(len(cells))
    np.maximum.at(worst_ms, cell_of_value, excess_ms)
    return dict(zip(cells.tolist(), worst_ms.tolist(), strict=True))


def _row_paths(columns: list[tuple[int, float]], top: int, cell_width: float) -> Iterator[str]:
    """One path for each colour, in which neighbours are joined: an hour has 36,000 cells a row."""
    runs_by_heat: dict[int, list[range]] = defaultdict(list)
    for column, ms in columns:
        heat = sum(ms >= threshold for threshold in HEAT_THRESHOLDS_MS)
        runs = runs_by_heat[heat]
        if runs and runs[-1].stop == column:
            runs[-1] = range(runs[-1].start, column + 1)
        else:
            runs.append(range(column, column + 1))
    for heat, runs in runs_by_heat.items():
        path = "".join(f"M{run.start} {top}H{run.stop}v{_ROW_HEIGHT - 1}H{run.start}z" for run in runs)
        yield f'<path class="heat{heat}" transform="scale({cell_width:.5f} 1)" d="{path}"/>'


def _time_axis(first: int, last: int, top: int, cell_width: float) -> Iterator[str]:
    step = 10 * int(round_step(10 / cell_width))  # whole seconds
    for cell in range(first + -first % step, last + 1, step):
        x = (cell - first) * cell_width
        yield rect(x, top, 1, 4, "ink")
        yield text(x + 3, top + 13, _time_label(cell).removesuffix(".0"), "faint")


def _time_label(cell: int) -> str:
    sign = "-" if cell < 0 else ""
    minutes, tenths = divmod(abs(cell), 600)
    return f"{sign}{minutes}:{tenths / 10:04.1f}"
