"""The page's histogram of whole answers' latency."""

from collections import Counter
from collections.abc import Sequence

from holovoice.reports._report import GOAL_MS
from holovoice.reports._svg import axis, rect, round_step, svg, text

_MAX_BINS = 60

# In pixels.
_WIDTH = 560
_LEFT = 30
_PLOT_WIDTH = 500
_BASELINE = 130
_TALLEST_BAR = 110


def latency_histogram(totals_ms: Sequence[float]) -> str:
    longest_ms = max(GOAL_MS * 1.2, *totals_ms)  # the goal's line is always in view
    bin_ms = round_step(longest_ms / _MAX_BINS)
    last_ms = (longest_ms // bin_ms + 1) * bin_ms
    counts = Counter(int(max(ms, 0) // bin_ms) for ms in totals_ms)
    largest_count = max(counts.values())

    def x(ms: float) -> float:
        return _LEFT + ms / last_ms * _PLOT_WIDTH

    shapes = []
    for index, count in counts.items():
        height = max(1, round(count / largest_count * _TALLEST_BAR))
        from_ms = index * bin_ms
        title = f"{count} from {from_ms:.0f} to {from_ms + bin_ms:.0f} ms"
        shapes.append(rect(x(from_ms), _BASELINE - height, x(bin_ms) - x(0) - 1, height, "inference", title))
    shapes += [
        rect(x(0), _BASELINE, _PLOT_WIDTH, 1, "ink"),
        rect(x(GOAL_MS), 14, 1, _BASELINE - 14, "ink"),
        text(x(0), 10, "Whole answers"),
        text(x(0) - 6, _BASELINE - _TALLEST_BAR + 6, str(largest_count), "faint end"),
        text(x(GOAL_MS) + 4, 24, f"{GOAL_MS} ms", "faint"),
        *axis(0, last_ms, x, _BASELINE + 15, "ms"),
    ]
    return svg(_WIDTH, _BASELINE + 20, shapes, "The distribution of latency")
