"""One utterance, drawn against its headset's frames."""

import math
from collections.abc import Iterator

from holovoice.reports._svg import axis, colour_class, rect, svg, text
from holovoice.trace._format import StoredSpan, UtteranceSummary
from holovoice.trace._stages import sorted_stages

_LEFT, _WIDTH, _ROW, _TOP = 110, 1080, 15, 30
_LEAD_MS = 400  # of the speech that is shown, where work began during it
_CLOSEST_FRAMES, _FRAME_LABEL = 4, 44  # pixels


def strip(utterance: UtteranceSummary, longest_ms: float) -> str:
    """The critical path alone, on the scale that all the page's strips share."""
    scale = 400 / max(longest_ms, 1)
    parts = (rect(each.start_ms * scale, 0, each.ms * scale, 12, colour_class(each.stage)) for each in utterance.path)
    return svg(400, 12, parts, "The critical path")


def waterfall(utterance: UtteranceSummary) -> str:
    beside = [each for each in utterance.beside if each.end_ms > -_LEAD_MS]
    segments = [*beside, *utterance.path]
    first = max(-_LEAD_MS, min([-20, *(each.start_ms for each in segments)]))
    last = max([1, utterance.total_ms or 0, *(each.end_ms for each in segments)])
    scale = (_WIDTH - _LEFT - 60) / (last - first)
    rows = {stage: _TOP + i * _ROW for i, stage in enumerate(sorted_stages({each.stage for each in segments}))}
    bottom, on_path = _TOP + len(rows) * _ROW, utterance.on_path()

    def x(ms: float) -> float:
        return _LEFT + (max(ms, first) - first) * scale

    def bar(segment: StoredSpan, is_critical: bool) -> str:
        style = "discarded" if segment.discarded else colour_class(segment.stage) + ("" if is_critical else " beside")
        note = ", thrown away" if segment.discarded else "" if is_critical else ", off the critical path"
        width = max(1, x(segment.end_ms) - x(segment.start_ms))
        title = f"{segment.stage}: {segment.ms:.2f} ms{note}"
        return rect(x(segment.start_ms), rows[segment.stage] + 2, width, _ROW - 4, style, title)

    def frames() -> Iterator[str]:
        if (period := utterance.frame_ms) * scale < _CLOSEST_FRAMES:
            return
        origin, every = utterance.first_frame_ms, math.ceil(_FRAME_LABEL / (period * scale))
        for i in range(math.ceil((first - origin) / period), math.floor((last - origin) / period) + 1):
            yield rect(x(origin + i * period), _TOP - 2, 1, bottom - _TOP + 2, "grid")
            if (frame := utterance.first_frame + i) % every == 0:
                yield text(x(origin + i * period), _TOP - 5, str(frame), "faint middle")
        yield text(0, _TOP - 5, "frame", "faint")

    def parts() -> Iterator[str]:
        yield rect(_LEFT, _TOP, x(0) - _LEFT, bottom - _TOP, "speech")
        yield from frames()
        yield rect(x(0), 2, 1, bottom - 2, "ink")
        yield text(x(0) + 4, 11, "speech ends")
        for stage, y in rows.items():
            yield text(0, y + 11, stage)
            yield text(_WIDTH, y + 11, f"{on_path[stage]:.1f}" if stage in on_path else "", "end")
        yield text(_WIDTH, _TOP - 5, "on path", "faint end")
        yield from (bar(each, False) for each in beside)
        yield from (bar(each, True) for each in utterance.path)
        yield from axis(first, last, x, bottom + 14, "ms")

    return svg(_WIDTH, bottom + 20, parts(), f"The stages of utterance {utterance.utterance}")
